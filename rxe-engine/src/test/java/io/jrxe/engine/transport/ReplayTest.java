package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.verbs.QpChange.settings;
import static io.jrxe.wire.Opcode.RC_COMPARE_SWAP;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_REQUEST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.RawPacket;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.RemoteAddress;
import java.time.Duration;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Duplicate READs and atomics. */
class ReplayTest {
    /** Two full packets start in this time, and the third does not. */
    private static final Duration TWO_PACKETS = Duration.ofNanos(100);

    private final RawPeer peer = RawPeer.connected(settings().maxDestRdAtomic(2));
    private final End end = peer.end;

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4})
    void aReadReplaysFromAnyPacketOutOfPresentMemory(int from) {
        peer.send(peer.read(0, 100, 5000), peer.write(5, 8));
        new SplittableRandom(7).nextBytes(end.memory.array());
        int offset = 1024 * from;

        assertThat(peer.send(peer.read(from, 100 + offset, 5000 - offset)))
                .hasSize(5 - from)
                .startsWith(from == 4 ? "READ_RESPONSE_ONLY 4" : "READ_RESPONSE_FIRST " + from)
                .endsWith(from == 4 ? "READ_RESPONSE_ONLY 4" : "READ_RESPONSE_LAST 4");

        assertThat(end.sent.payloadFrom(6)).isEqualTo(end.bytes(100 + offset, 5000 - offset));
        assertThat(end.sent.last().aeth().msn()).isEqualTo(2);
        assertThat(end.qp.query().rqPsn()).isEqualTo(peer.setup.psn(6));
    }

    @Test
    void aReplayMayAskForLessThanTheRest() {
        peer.send(peer.read(0, 0, 5000));

        assertThat(peer.send(peer.read(1, 1024, 1030)))
                .containsExactly("READ_RESPONSE_FIRST 1", "READ_RESPONSE_LAST 2");
        assertThat(end.sent.payloadFrom(5)).isEqualTo(end.bytes(1024, 1030));
    }

    @Test
    void aDuplicateThatIsNotPartOfTheOriginalIsDroppedWithoutANak() {
        RemoteAddress otherKey = new RemoteAddress(end.region.address(), end.region.rkey() ^ 1);
        peer.send(peer.read(0, 0, 2048), peer.fetchAdd(2, 1));

        assertThat(peer.send(
                        peer.read(0, 0, 2049),
                        peer.read(1, 1024, 1025),
                        peer.read(1, 0, 1024),
                        peer.read(0, 0, 2048).payload(4),
                        packet(RC_RDMA_READ_REQUEST, 0).reth(otherKey, 2048),
                        peer.fetchAdd(0, 1),
                        peer.read(2, 0, 8),
                        packet(RC_COMPARE_SWAP, 2),
                        peer.sendOnly(0, 8).withByte(0, 0x1F)))
                .isEmpty();

        assertThat(end.drops()).containsExactly(entry(Counter.DROP_BAD_DUPLICATE, 9L));
        assertThat(end.qp.state()).isEqualTo(QpState.RTS);
    }

    @Test
    void aDuplicateAtThePsnOfAWriteFindsNoSlot() {
        peer.send(peer.write(0, 8), peer.read(1, 0, 1024), peer.write(2, 8));

        assertThat(peer.send(peer.read(0, 0, 8), peer.read(2, 1024, 0))).isEmpty();
        assertThat(end.drops()).containsExactly(entry(Counter.DROP_DUPLICATE_WITHOUT_SLOT, 2L));
    }

    @Test
    void aReadsKeyIsCheckedAgainAndAnAtomicsIsNot() {
        end.memory.putLong(0, 41);
        peer.send(peer.read(0, 0, 8), peer.fetchAdd(1, 1));
        end.region.close();

        assertThat(peer.send(peer.read(0, 0, 8))).isEmpty();
        assertThat(peer.send(peer.read(0, 0, 8), peer.fetchAdd(1, 1))).containsExactly("ATOMIC_ACKNOWLEDGE 1");

        assertThat(end.sent.last().originalValue()).isEqualTo(41);
        assertThat(end.memory.getLong(0)).isEqualTo(42);
        assertThat(end.drops()).containsExactly(entry(Counter.DROP_BAD_DUPLICATE, 2L));
        assertThat(end.qp.state()).isEqualTo(QpState.RTS);
    }

    @Test
    void aFailedCompareSwapIsNotTriedAgain() {
        RawPacket swap = packet(RC_COMPARE_SWAP, 0).atomic(end.region.remote(), 9, 5);
        end.memory.putLong(0, 4);
        peer.send(swap);
        end.memory.putLong(0, 5);

        assertThat(peer.send(swap)).containsExactly("ATOMIC_ACKNOWLEDGE 0");
        assertThat(end.sent.last().originalValue()).isEqualTo(4);
        assertThat(end.memory.getLong(0)).isEqualTo(5);
    }

    @Test
    void aDuplicateInterruptsTheResponseInProgressAndCarriesItOn() {
        peer.deliver(peer.read(0, 0, 4000));
        assertThat(peer.after(TWO_PACKETS)).hasSize(2);

        assertThat(peer.send(peer.read(1, 1024, 2976)))
                .containsExactly("READ_RESPONSE_FIRST 1", "READ_RESPONSE_MIDDLE 2", "READ_RESPONSE_LAST 3");
        assertThat(end.qp.responderResources().busy()).isZero();
    }

    @Test
    void aReplayThatStopsInMidPacketDoesNotCountAsTheResponse() {
        assertThat(peer.send(peer.read(0, 0, 2048), peer.read(0, 0, 10)))
                .containsExactly("READ_RESPONSE_ONLY 0", "READ_RESPONSE_FIRST 0", "READ_RESPONSE_LAST 1");
    }

    @Test
    void replaysLeaveInPsnOrderAheadOfNewResponsesAndOnlyOnce() {
        peer.send(peer.fetchAdd(0, 1));

        assertThat(peer.send(peer.fetchAdd(1, 1), peer.fetchAdd(0, 1), peer.fetchAdd(0, 1), peer.fetchAdd(1, 1)))
                .containsExactly("ATOMIC_ACKNOWLEDGE 0", "ATOMIC_ACKNOWLEDGE 1");
    }

    @Test
    void aLateDuplicateDoesNotMakeItsSlotBusyAgain() {
        peer.send(peer.read(0, 0, 2048), peer.read(2, 0, 8));

        assertThat(peer.send(peer.read(0, 0, 2048), peer.read(2, 0, 8), peer.read(3, 0, 8)))
                .containsExactly("READ_RESPONSE_ONLY 2", "READ_RESPONSE_ONLY 3");
    }

    @Test
    void duplicatesAreServedDuringAGap() {
        peer.send(peer.read(0, 0, 8), peer.write(2, 8));

        assertThat(peer.send(peer.read(0, 0, 8), peer.write(2, 8))).containsExactly("READ_RESPONSE_ONLY 0");
    }
}
