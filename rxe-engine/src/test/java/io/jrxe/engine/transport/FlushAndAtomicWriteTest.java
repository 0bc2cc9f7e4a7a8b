package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.engine.kit.Refusals.assertRefused;
import static io.jrxe.verbs.QpChange.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.jrxe.engine.Profile;
import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.RawPacket;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.engine.kit.Setup;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Opcode;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FlushAndAtomicWriteTest {
    private static final long WORD = 0x0102_0304_0506_0708L;

    private final Pair pair = Pair.connected();
    private final End a = pair.a;
    private final End b = pair.b;
    private final MemoryRegion flushable =
            b.pd.regMr(ByteBuffer.allocate(4096), Access.FLUSH_GLOBAL, Access.FLUSH_PERSISTENT);

    @Test
    void eachTakesOnePsnAndIsAnsweredLikeAReadOfNothing() {
        pair.run(
                SendWr.flush(1, flushable.remote().plus(96), 4000, Access.FLUSH_PERSISTENT)
                        .signaled(),
                SendWr.flushRegion(2, flushable.remote().plus(9999), Access.FLUSH_GLOBAL, Access.FLUSH_PERSISTENT)
                        .signaled(),
                atomicWrite(3, b.region.remote().plus(8)));

        assertThat(a.sent.lines()).containsExactly("FLUSH 0", "FLUSH 1", "ATOMIC_WRITE 2");
        assertThat(a.sent.views().subList(0, 2))
                .extracting(
                        view -> view.buffer().getInt(view.offset() + 12),
                        view -> view.reth().length())
                .containsExactly(tuple(0x02, 4000L), tuple(0x13, 0L));
        assertThat(b.sent.lines())
                .containsExactly("READ_RESPONSE_ONLY 0", "READ_RESPONSE_ONLY 1", "READ_RESPONSE_ONLY 2");
        assertThat(b.sent.payloadFrom(0)).isEmpty();
        assertThat(a.completions())
                .extracting(done -> done.orThrow().opcode())
                .containsExactly(WcOpcode.FLUSH, WcOpcode.FLUSH, WcOpcode.ATOMIC_WRITE);
        assertThat(b.memory.getLong(8)).isEqualTo(WORD);
        assertThat(b.isUntouchedFrom(16)).isTrue();
    }

    @ParameterizedTest
    @EnumSource(Profile.class)
    void atomicWriteWhoseResponseIsLostDoesNotRunAgain(Profile profile) {
        Pair lossy = Pair.connected(Setup.STRICT.profile(profile));
        lossy.loseOnce(lossy.b, 0);
        lossy.a.post(atomicWrite(1, lossy.b.region.remote()));
        lossy.fabric.advance(RawPeer.STEP);
        lossy.b.memory.putLong(0, 42);

        lossy.run();

        assertThat(lossy.a.outcomes()).containsExactly("1 SUCCESS");
        assertThat(lossy.b.memory.getLong(0)).isEqualTo(42);
    }

    @Test
    void flushWhoseResponseIsLostIsAnsweredFromItsSlotWithoutItsKey() {
        pair.loseOnce(b, 0);
        a.post(SendWr.flush(1, flushable.remote(), 4096, Access.FLUSH_GLOBAL).signaled());
        pair.fabric.advance(RawPeer.STEP);
        flushable.close();

        pair.run();

        assertThat(b.sent.lines()).containsExactly("READ_RESPONSE_ONLY 0", "READ_RESPONSE_ONLY 0");
        assertThat(a.outcomes()).containsExactly("1 SUCCESS");
    }

    @Test
    void bothCountAgainstOrdAndOnlyTheirResponsesCompleteThem() {
        RawPeer peer = RawPeer.connected(settings().maxRdAtomic(1));
        SendWr flush =
                SendWr.flushRegion(1, RawPeer.MEMORY, Access.FLUSH_GLOBAL).signaled();

        assertThat(peer.post(flush, atomicWrite(2, RawPeer.MEMORY))).containsExactly("FLUSH 0");
        assertThat(peer.send(RawPacket.ack(0))).containsExactly("FLUSH 0");
        assertThat(peer.send(packet(Opcode.RC_RDMA_READ_RESPONSE_ONLY, 0))).containsExactly("ATOMIC_WRITE 1");
        peer.send(packet(Opcode.RC_ATOMIC_ACKNOWLEDGE, 1));

        assertThat(peer.end.outcomes()).containsExactly("1 SUCCESS", "2 BAD_RESP_ERR");
    }

    @Test
    void bothNeedASlot() {
        RawPeer peer = RawPeer.connected(settings().maxDestRdAtomic(1));

        assertThat(peer.send(rawFlush(0, 0, 1, 0), rawAtomicWrite(peer, 1, 0, 8, 8)))
                .containsExactly("READ_RESPONSE_ONLY 0", "NAK_0x61 1");
        assertThat(peer.end.isUntouchedFrom(0)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"4, 8, 8, 0x61", "0, 4, 8, 0x61", "0, 8, 16, 0x61", "0, 0, 0, 0x61", "131072, 8, 8, 0x62"})
    void atomicWriteIsEightAlignedBytesInsideTheRegion(int offset, int payload, int length, String nak) {
        RawPeer peer = RawPeer.connected();

        assertThat(peer.send(rawAtomicWrite(peer, 0, offset, payload, length))).containsExactly("NAK_" + nak + " 0");
        assertThat(peer.end.isUntouchedFrom(0)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "0, 3, 0, READ_RESPONSE_ONLY",
        "0, 1, 8, NAK_0x62",
        "1, 1, 0, NAK_0x62",
        "0, 1, 4294967295, NAK_0x62",
        "2, 1, 0, NAK_0x61",
        "0, 0, 0, NAK_0x61",
        "0, 5, 0, NAK_0x61"
    })
    void flushWithAnUnknownKeyPassesOnlyIfWellFormedAndEmpty(
            int selectivity, int placement, long length, String reply) {
        assertThat(RawPeer.connected().send(rawFlush(0, selectivity, placement, length)))
                .containsExactly(reply + " 0");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void flushNeedsEachPlacementFromTheRegion(boolean wholeRegion) {
        RemoteAddress global = b.pd.regMr(b.memory, Access.FLUSH_GLOBAL).remote();
        Access[] both = {Access.FLUSH_GLOBAL, Access.FLUSH_PERSISTENT};

        pair.run(wholeRegion ? SendWr.flushRegion(1, global, both) : SendWr.flush(1, global, 8, both));

        WorkCompletion done = a.completions().get(0);
        assertThat(done.status()).isEqualTo(WcStatus.REM_ACCESS_ERR);
        assertThat(done.explanation()).contains("needs FLUSH_PERSISTENT");
    }

    @Test
    void flushNeedsEachPlacementFromTheQp() {
        b.qp.modify(settings().access(Access.FLUSH_GLOBAL));

        pair.run(
                SendWr.flushRegion(1, flushable.remote(), Access.FLUSH_GLOBAL).signaled(),
                SendWr.flushRegion(2, flushable.remote(), Access.FLUSH_GLOBAL, Access.FLUSH_PERSISTENT));

        assertThat(a.outcomes()).containsExactly("1 SUCCESS", "2 REM_INV_REQ_ERR");
    }

    @Test
    void refusedCalls() {
        RemoteAddress remote = flushable.remote();

        assertRefused(() -> SendWr.flush(1, remote, 8), Errno.EINVAL, "FLUSH_GLOBAL");
        assertRefused(() -> SendWr.flush(1, remote, 8, Access.REMOTE_READ), Errno.EINVAL, "REMOTE_READ");
        assertRefused(() -> SendWr.flush(1, remote, 1L << 32, Access.FLUSH_GLOBAL), Errno.EINVAL, "length");
        assertRefused(() -> a.post(SendWr.atomicWrite(1, remote, ByteBuffer.allocate(4))), Errno.EINVAL, "exactly 8");
    }

    private static SendWr atomicWrite(long wrId, RemoteAddress word) {
        return SendWr.atomicWrite(wrId, word, ByteBuffer.allocate(8).putLong(0, WORD))
                .signaled();
    }

    private static RawPacket rawFlush(int psn, int selectivity, int placement, long length) {
        return packet(Opcode.RC_FLUSH, psn)
                .reth(RawPeer.MEMORY, length)
                .edit(view -> view.feth().set(selectivity, placement));
    }

    private static RawPacket rawAtomicWrite(RawPeer peer, int psn, int offset, int payload, int length) {
        return packet(Opcode.RC_ATOMIC_WRITE, psn)
                .reth(peer.end.region.remote().plus(offset), length)
                .payload(payload);
    }
}
