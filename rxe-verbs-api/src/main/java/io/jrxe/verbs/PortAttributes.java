package io.jrxe.verbs;

/** The state of a device's only port, number 1. */
public interface PortAttributes {
    enum State {
        DOWN,
        ACTIVE
    }

    State state();

    Mtu maxMtu();

    /** The largest path MTU whose packets fit the link. */
    Mtu activeMtu();

    /** The UDP port on which the device receives. */
    int udpPort();
}
