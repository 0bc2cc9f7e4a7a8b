package io.jrxe.engine.device.cm;

import io.jrxe.engine.core.cm.ConnectionManager;
import io.jrxe.engine.core.transport.Adapter;
import io.jrxe.wire.Timeouts;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** What all the ids of one device share. */
public final class CmContext {
    private static final int LONGEST_CODE = 31;

    public final ConnectionManager connections;

    final CmPorts ports;
    final SplittableRandom random;

    // Time codes, for the requests of native programs.
    int longestAckTimeout = LONGEST_CODE;
    int responseTimeout = Negotiation.RESPONSE_TIMEOUT;

    public CmContext(Adapter adapter, SplittableRandom random) {
        this.random = random;
        this.ports = new CmPorts(random);
        this.connections = new ConnectionManager(adapter, random);
    }

    public void limitTimeouts(long ackTimeoutNanos) {
        longestAckTimeout = IntStream.range(1, LONGEST_CODE)
                .filter(code -> Timeouts.ackTimeoutNanos(code) >= ackTimeoutNanos)
                .findFirst()
                .orElse(LONGEST_CODE);
        responseTimeout = Negotiation.RESPONSE_TIMEOUT - Math.max(0, Negotiation.ACK_TIMEOUT - longestAckTimeout);
    }
}
