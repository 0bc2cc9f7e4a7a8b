package io.jrxe.analyzer.connection;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.Pause;

/** Hears how each packet was understood. */
public interface Observer {
    /**
     * Called once per packet, in order.
     *
     * @param direction the serial number of the direction that it travelled in
     * @param resend whether it repeats an earlier packet
     * @param outstanding the READs and atomics that the requester concerned has unanswered now
     */
    void accept(Packet packet, int direction, boolean resend, int outstanding);

    default void accept(Pause pause) {}
}
