package io.jrxe.engine.core;

/** One direction of a path for packets. Whatever wraps a link, such as the fault rules, is a link too. */
@FunctionalInterface
public interface Link {
    /**
     * Carries the packet on. It is only lent: a link that needs it later copies it. But one that was built in a port's own
     * buffer goes to that port for good, so whoever sends it twice must send a copy.
     */
    void send(Packet packet);
}
