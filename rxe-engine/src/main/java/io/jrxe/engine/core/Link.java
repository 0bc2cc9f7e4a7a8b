package io.jrxe.engine.core;

/** One direction of a path for packets. Whatever wraps a link, such as the fault rules, is a link too. */
@FunctionalInterface
public interface Link {
    /** Carries the packet on. It is only lent: a link that needs it later copies it. */
    void send(Packet packet);
}
