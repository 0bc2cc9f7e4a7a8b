package io.jrxe.engine;

/** What a device does about the ICRC of the packets that it receives. It always sends a right one. */
public enum IcrcMode {
    /** Drops a packet whose ICRC is wrong. */
    CHECK,
    /** Accepts and counts it, and warns once. For a peer under development. */
    WARN,
    /** Does not look. */
    OFF
}
