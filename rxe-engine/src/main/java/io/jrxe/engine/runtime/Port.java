package io.jrxe.engine.runtime;

import io.jrxe.engine.core.Link;
import io.jrxe.engine.core.transport.Adapter;
import io.jrxe.engine.core.transport.Environment;
import io.jrxe.wire.IpAddress;
import java.util.function.Consumer;

/** A device's attachment to a fabric. As a link, it takes the device's packets to the network. */
public interface Port extends Environment, Link {
    /** Like Linux, a UDP port from 0xC000 up that is constant for each QP. */
    static int linuxSourcePort(int qpNumber) {
        return 0xC000 | (qpNumber * 0x9E37_79B1) >>> 18;
    }

    /**
     * Starts carrying packets.
     *
     * @param outbound where packets pulled from the core go; it ends in this port
     * @param inbound where arriving packets go; it ends in the core
     * @param notices takes what the user should know about the port
     */
    void attach(Adapter adapter, Link outbound, Link inbound, Consumer<String> notices);

    /** The watcher hears when the link fails or returns, and at once if it is down. Most ports have no link that can. */
    default void watchCarrier(Consumer<Boolean> watcher) {}

    /** Also takes the packets that the device sends to this further address of its own. */
    void addAddress(IpAddress address);

    /** Whether other devices can reach such an address too, if it is link-local. */
    default boolean carriesLinkLocal() {
        return false;
    }

    /** Sends the last ACKs and CM messages of the device, and stops. */
    void detach();
}
