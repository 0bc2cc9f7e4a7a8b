package io.jrxe.wire;

/** The transport service, held in the top three bits of an opcode. */
public enum Service {
    /** Reliable connection. */
    RC,
    /** Unreliable connection. */
    UC,
    /** Reliable datagram, which no RoCE device offers. */
    RD,
    /** Unreliable datagram. */
    UD,
    /** Congestion notification. */
    CNP,
    /** Extended reliable connection. */
    XRC,
    /** Opcodes 0xC0 to 0xFF, left to manufacturers. */
    VENDOR;

    /** The service of any opcode byte, reserved ones included. */
    public static Service of(int opcode) {
        return switch (opcode >> 5 & 7) {
            case 0 -> RC;
            case 1 -> UC;
            case 2 -> RD;
            case 3 -> UD;
            case 4 -> CNP;
            case 5 -> XRC;
            default -> VENDOR;
        };
    }
}
