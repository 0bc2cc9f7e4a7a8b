package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.ack;
import static io.jrxe.engine.kit.RawPacket.nak;
import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.engine.kit.Refusals.assertRefused;
import static io.jrxe.verbs.QpChange.settings;
import static io.jrxe.wire.Opcode.RC_SEND_FIRST;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What becomes of unfinished work in SQD, ERR and RESET. */
class DrainAndFlushTest {
    private final RawPeer peer = RawPeer.connected();
    private final End end = peer.end;

    @Test
    void sqdFinishesBegunMessagesAndHoldsTheRest() {
        end.post(end.write(1, 4096), end.write(2, 8));
        assertThat(peer.after(Duration.ofNanos(100))).hasSize(2);
        end.qp.modify(QpChange.to(QpState.SQD).notifyWhenDrained());

        assertThat(end.qp.query().sqPsn()).isEqualTo(peer.setup.psn(4));
        assertThat(peer.post(end.write(3, 8))).containsExactly("WRITE_MIDDLE 2", "WRITE_LAST 3");
        assertThat(peer.send(nak(3, 0x60))).as("recovery goes on").containsExactly("WRITE_LAST 3");
        assertThat(peer.send(peer.write(0, 8))).as("so does the responder").containsExactly("ACK 0");
        assertThat(end.qp.query().sqDraining()).isTrue();
        assertThat(end.events()).isEmpty();

        assertThat(peer.send(ack(3))).isEmpty();
        assertThat(end.events()).containsExactly(AsyncEvent.Type.SQ_DRAINED);
        assertThat(end.qp.query().sqDraining()).isFalse();
        end.qp.modify(QpChange.to(QpState.RTS));
        assertThat(peer.after(RawPeer.STEP)).containsExactly("WRITE_ONLY 4", "WRITE_ONLY 5");
    }

    @Test
    void aDrainingQpTakesNoChangeButErrOrReset() {
        peer.post(end.read(1, 8));
        end.qp.modify(QpChange.to(QpState.SQD).notifyWhenDrained());

        assertRefused(() -> end.qp.modify(QpChange.to(QpState.RTS)), Errno.EINVAL, "draining");
        assertRefused(() -> end.qp.modify(settings().maxRdAtomic(1)), Errno.EINVAL, "draining");
        end.qp.modify(QpChange.to(QpState.ERR));

        assertThat(end.outcomes()).containsExactly("1 WR_FLUSH_ERR");
        assertThat(end.events()).isEmpty();
    }

    @Test
    void anIdleQpDrainsAtOnceAndSaysSoOnlyIfAsked() {
        end.qp.modify(QpChange.to(QpState.SQD));
        end.qp.modify(QpChange.to(QpState.RTS));
        assertThat(end.events()).isEmpty();

        end.qp.modify(QpChange.to(QpState.SQD).notifyWhenDrained());
        end.qp.modify(settings().timeout(3));
        assertThat(end.events()).containsExactly(AsyncEvent.Type.SQ_DRAINED);
    }

    @Test
    void errFlushesBothQueuesInOrderAndWhatIsPostedLater() {
        end.postReceives(11, 2, 4096);
        peer.send(packet(RC_SEND_FIRST, 0).payload(1024));
        peer.post(SendWr.send(1), end.read(2, 8), end.write(3, 8).fenced());

        end.qp.modify(QpChange.to(QpState.ERR));
        end.postReceives(13, 1, 8);

        assertThat(peer.post(SendWr.send(4))).isEmpty();
        assertThat(end.completions())
                .allMatch(done -> done.status() == WcStatus.WR_FLUSH_ERR)
                .extracting(WorkCompletion::wrId)
                .containsExactly(1L, 2L, 3L, 11L, 12L, 13L, 4L);
        assertThat(end.events()).isEmpty();
    }

    @Test
    void resetDiscardsWorkAndCarriesNothingIntoTheNextConnection() {
        end.postReceives(11, 2, 4096);
        peer.send(packet(RC_SEND_FIRST, 0).payload(1024), peer.write(5, 8), ack(-1).aeth(1, 0));
        peer.post(end.read(1, 8), end.send(2, 8), end.send(3, 8));

        end.qp.modify(QpChange.to(QpState.RESET));
        peer.connect(settings().maxRdAtomic(1));

        assertThat(peer.after(Duration.ofSeconds(1))).isEmpty();
        assertThat(peer.send(peer.write(5, 8))).containsExactly("NAK_0x60 0");
        assertThat(peer.send(peer.sendOnly(0, 8))).containsExactly("RNR_NAK 0");
        assertThat(peer.post(end.read(4, 8), end.send(5, 8), end.send(6, 8), end.send(7, 8)))
                .hasSize(4)
                .startsWith("READ_REQUEST 0");
        assertThat(end.outcomes()).isEmpty();
    }
}
