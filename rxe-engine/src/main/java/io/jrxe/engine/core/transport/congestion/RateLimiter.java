package io.jrxe.engine.core.transport.congestion;

import io.jrxe.engine.congestion.RateControl;
import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.Timeline;
import io.jrxe.engine.core.transport.config.CongestionSettings;
import io.jrxe.engine.core.transport.qp.Qp;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.wire.Framing;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Operation;
import org.jspecify.annotations.Nullable;

/**
 * Holds a connection to the rate of its {@link RateControl}. It is a token bucket that may go into debt: a packet leaves
 * whenever nothing is owed, and time then pays for it.
 */
public final class RateLimiter {
    /** The header, FCS, preamble and gap. */
    private static final int ETHERNET_OVERHEAD = 38;

    private static final int ECN_BITS = 3;
    private static final int ECT_0 = 2;
    private static final long LOWEST_RATE = 1000;

    /** The rate may rise during a wait, and at the lowest rates a wait is many times as long as the rise takes. */
    private static final long LONGEST_WAIT_NANOS = 50_000;

    private final Qp qp;
    private final CongestionSettings settings;
    private final long lineRate;
    private final Timeline.Timer wait;

    private @Nullable RateControl control;
    private long rate;
    private double balanceBits;
    private long balanceNanos;

    public RateLimiter(Qp qp, CongestionSettings settings, long lineRate) {
        this.qp = qp;
        this.settings = settings;
        this.lineRate = lineRate;
        this.rate = lineRate;
        this.wait = qp.newTimer(qp::schedule);
    }

    /** Requests and READ responses are limited. To delay an acknowledgement would only slow the other direction. */
    static boolean governs(Packet packet) {
        Opcode opcode = packet.view().opcode();
        return opcode != null && (!packet.isResponse() || opcode.operation() == Operation.RDMA_READ_RESPONSE);
    }

    /** Whether a request or a READ response may leave now. If not, the QP is scheduled later. */
    public boolean admits() {
        if (!qp.mayRespond()) {
            return true; // there is no connection to limit
        }
        settle();
        try {
            rate = Math.max(LOWEST_RATE, control().bitsPerSecond(qp.now()));
        } catch (RuntimeException e) {
            fail(e);
            return false;
        }
        if (rate >= lineRate || balanceBits >= 0) {
            return true;
        }
        wait.start(Math.min(LONGEST_WAIT_NANOS, (long) Math.ceil(-balanceBits * 1e9 / rate)));
        return false;
    }

    /** Charges for a packet that the QP has built, and makes it ECN-capable. */
    public void onSent(Packet packet) {
        if (!governs(packet)) {
            return;
        }
        if ((packet.trafficClass & ECN_BITS) == 0) {
            packet.trafficClass |= ECT_0;
        }
        int bytes = ETHERNET_OVERHEAD + Framing.ipAndUdpLength(packet.flow.isIpv4()) + packet.length();
        balanceBits = rate >= lineRate ? 0 : balanceBits - 8.0 * bytes;
        try {
            control().onSent(qp.now(), bytes);
        } catch (RuntimeException e) {
            fail(e);
        }
    }

    public void onCnp() {
        try {
            control().onCnp(qp.now());
        } catch (RuntimeException e) {
            fail(e);
        }
    }

    public void stop() {
        wait.stop();
    }

    /** Credit is kept for one packet, so that waiting for the link costs no rate, and being idle earns no burst. */
    private void settle() {
        double most = Math.max(8.0 * qp.mtu(), rate / 1e9 * settings.latenessNanos());
        balanceBits = Math.min(most, balanceBits + rate / 1e9 * (qp.now() - balanceNanos));
        balanceNanos = qp.now();
    }

    private RateControl control() {
        if (control == null) {
            control = settings.control().newRateControl(lineRate);
        }
        return control;
    }

    private void fail(RuntimeException cause) {
        qp.failWithEvent(AsyncEvent.Type.QP_FATAL, "its rate control threw " + cause);
    }
}
