package io.jrxe.engine.core.transport.congestion;

import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.Timeline;
import io.jrxe.engine.core.transport.config.CongestionSettings;
import io.jrxe.engine.core.transport.qp.Qp;
import io.jrxe.verbs.Counter;
import io.jrxe.wire.Framing;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.Opcode;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** A connection's notification point. It answers a mark at once, or else when the interval since its last CNP is over. */
public final class CnpSender {
    /** Stands in for the QP, which would take the loss of a CNP for that of a request. */
    private record Origin(int number) implements Packet.Sender {}

    private final Qp qp;
    private final CongestionSettings settings;
    private final Consumer<Packet> output;
    private final Timeline.Timer intervalEnd;
    private long quietUntil = Long.MIN_VALUE;

    public CnpSender(Qp qp, CongestionSettings settings, Consumer<Packet> output) {
        this.qp = qp;
        this.settings = settings;
        this.output = output;
        this.intervalEnd = qp.newTimer(this::send);
    }

    /** A mark on an acknowledgement is passed over, because no rate control slows those. */
    public void onReceived(Packet packet) {
        if ((packet.trafficClass & Framing.CONGESTION_EXPERIENCED) != Framing.CONGESTION_EXPERIENCED
                || !RateLimiter.governs(packet)
                || intervalEnd.isRunning()) {
            return;
        }
        if (qp.now() >= quietUntil) {
            send();
        } else {
            intervalEnd.startAt(quietUntil);
        }
    }

    public void stop() {
        intervalEnd.stop();
    }

    private void send() {
        quietUntil = qp.now() + settings.cnpIntervalNanos();
        Packet cnp = new Packet(ByteBuffer.allocate(Opcode.CNP.headersLength() + Icrc.LENGTH));
        qp.beginPacket(cnp, Opcode.CNP, 0, 0).bth().migrationRequest(false).backwardCongestion(true);
        cnp.trafficClass = settings.cnpDscp() << 2;
        cnp.sender = new Origin(qp.number());
        qp.count(Counter.NP_CNP_SENT);
        output.accept(cnp);
    }
}
