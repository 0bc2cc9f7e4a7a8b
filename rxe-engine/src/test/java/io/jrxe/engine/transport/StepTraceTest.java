package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.nak;
import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.verbs.QpChange.settings;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_RESPONSE_ONLY;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.engine.kit.Setup;
import io.jrxe.engine.trace.TraceEvent;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The three state machines show their steps in a trace. */
class StepTraceTest {
    private final RawPeer peer = RawPeer.connected(Setup.STRICT.firstPsn(0), settings());
    private final End end = peer.end;

    @Test
    void theRequesterShowsResendsAndEachHoldOnce() {
        peer.post(end.read(1, 8), end.write(2, 8).fenced());
        peer.post(end.write(3, 8));
        peer.send(nak(0, 0x60));
        peer.send(packet(RC_RDMA_READ_RESPONSE_ONLY, 0).payload(8));

        assertThat(steps(TraceEvent.Role.REQUESTER))
                .containsExactly(
                        "SEND_REQUEST 0",
                        "FENCE 1",
                        "GO_BACK 0",
                        "RESEND_REQUEST 0",
                        "FENCE 1",
                        "SEND_REQUEST 1",
                        "SEND_REQUEST 2");
    }

    @Test
    void theCompleterShowsWhatItMadeOfAResponse() {
        peer.post(end.write(1, 8));
        peer.send(nak(0, 0x62));

        assertThat(steps(TraceEvent.Role.COMPLETER))
                .containsExactly("CHECK_RESPONSE 0", "ACKNOWLEDGE_EARLIER 0", "FATAL_NAK 0");
    }

    @Test
    void theResponderShowsItsChecksUpToTheOneThatFailed() {
        peer.send(peer.write(0, 2000));

        assertThat(steps(TraceEvent.Role.RESPONDER))
                .containsExactly(
                        "CHECK_SEQUENCE 0",
                        "CHECK_OPCODE_ORDER 0",
                        "CHECK_OPERATION 0",
                        "CHECK_RESOURCES 0",
                        "CHECK_LENGTH 0",
                        "WRONG_LENGTH 0");
    }

    @Test
    void aFaultInTheMiddleOfAReadShowsAtThePacketThatCouldNotBeRead() {
        peer.deliver(peer.read(0, 0, 4096));
        peer.after(Duration.ofNanos(100));
        end.region.close();
        peer.after(RawPeer.STEP);

        assertThat(steps(TraceEvent.Role.RESPONDER)).endsWith("ACCESS_VIOLATION 2");
    }

    private List<String> steps(TraceEvent.Role role) {
        return end.traced(TraceEvent.StepTaken.class).stream()
                .filter(step -> step.role() == role)
                .map(step -> step.step() + " " + step.psn())
                .toList();
    }
}
