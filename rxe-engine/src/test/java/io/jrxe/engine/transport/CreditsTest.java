package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.ack;
import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_RESPONSE_ONLY;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.RawPacket;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.wire.Syndrome;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** End-to-end credits pace a requester, and never block it. */
class CreditsTest {
    private final RawPeer peer = RawPeer.connected();
    private final End end = peer.end;

    @Test
    void aPeerThatOnlyEverAdvertisesZeroSetsNoLimit() {
        peer.post(end.send(1, 8));
        peer.send(ack(0).aeth(0, 1));

        assertThat(peer.post(end.send(2, 8), end.send(3, 8))).containsExactly("SEND_ONLY 1", "SEND_ONLY 2");
    }

    @Test
    void beyondTheLimitOnePacketProbesAndItsAckLetsTheMessageGoOn() {
        peer.send(unsolicitedCredits(1));

        assertThat(peer.post(end.send(1, 8), end.send(2, 3000), end.send(3, 8), end.write(4, 8)))
                .containsExactly("SEND_ONLY 0", "SEND_FIRST 1");
        assertThat(end.sent.ackRequests()).containsExactly(0, 1);
        assertThat(peer.send(ack(0).aeth(0, 1))).isEmpty();
        assertThat(peer.send(ack(1).aeth(0, 1))).containsExactly("SEND_MIDDLE 2", "SEND_LAST 3", "SEND_ONLY 4");
        assertThat(peer.send(ack(4).aeth(0, 3))).containsExactly("WRITE_ONLY 5");
        assertThat(end.drops()).isEmpty();
    }

    @Test
    void onlyMessagesThatTakeAReceiveUseACredit() {
        peer.send(unsolicitedCredits(2));

        assertThat(peer.post(
                        end.write(1, 8),
                        end.send(2, 8),
                        end.read(3, 8),
                        end.write(4, 8).withImmediate(0),
                        end.write(5, 8),
                        end.write(6, 2048).withImmediate(0),
                        end.write(7, 8)))
                .hasSize(7)
                .endsWith("WRITE_FIRST 5", "WRITE_LAST_WITH_IMMEDIATE 6");
    }

    @Test
    void creditsCountFromTheMsn() {
        peer.post(end.send(1, 8), end.write(2, 8), end.send(3, 8), end.send(4, 8));

        peer.send(ack(1).aeth(3, 2));

        assertThat(peer.post(end.send(5, 8), end.send(6, 8), end.send(7, 8)))
                .containsExactly("SEND_ONLY 4", "SEND_ONLY 5");
    }

    @Test
    void anMsnThatCoversTheWholeQueueCountsFromItsEnd() {
        peer.post(end.send(1, 8), end.send(2, 8));

        peer.send(ack(0).aeth(1, 2));

        assertThat(peer.post(end.send(3, 8), end.send(4, 8), end.send(5, 8)))
                .containsExactly("SEND_ONLY 2", "SEND_ONLY 3");
    }

    @Test
    void anImpossibleMsnCountsFromTheOldestMessage() {
        peer.post(end.send(1, 8), end.send(2, 8));

        peer.send(ack(0).aeth(2, 1000));

        assertThat(peer.post(end.send(3, 8), end.send(4, 8), end.send(5, 8)))
                .containsExactly("SEND_ONLY 2", "SEND_ONLY 3");
    }

    @ParameterizedTest
    @ValueSource(ints = {3, Syndrome.ACK_WITHOUT_CREDITS})
    void aRepeatedAckCanRaiseOrLiftTheLimit(int creditCode) {
        peer.send(unsolicitedCredits(1));
        assertThat(peer.post(end.send(1, 8), end.send(2, 8), end.send(3, 8))).hasSize(2);

        assertThat(peer.send(unsolicitedCredits(creditCode))).containsExactly("SEND_ONLY 2");
    }

    @Test
    void readDataBringsCreditsToo() {
        peer.post(end.read(1, 8));

        peer.send(packet(RC_RDMA_READ_RESPONSE_ONLY, 0).payload(8).aeth(1, 1));

        assertThat(peer.post(end.send(2, 8), end.send(3, 8), end.send(4, 8)))
                .containsExactly("SEND_ONLY 1", "SEND_ONLY 2");
    }

    @Test
    void aLostProbeIsSentAgain() {
        peer.send(unsolicitedCredits(1), unsolicitedCredits(0));
        assertThat(peer.post(end.send(1, 2048))).containsExactly("SEND_FIRST 0");

        assertThat(peer.after(Duration.ofMillis(68))).containsExactly("SEND_FIRST 0");
    }

    private static RawPacket unsolicitedCredits(int code) {
        return ack(-1).aeth(code, 0);
    }
}
