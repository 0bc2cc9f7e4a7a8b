package io.jrxe.wire;

/** The first byte of an AETH: ACK with credits, RNR NAK with a wait, or NAK with a cause. */
public final class Syndrome {
    public static final int PSN_SEQUENCE_ERROR = 0x60;
    public static final int INVALID_REQUEST = 0x61;
    public static final int REMOTE_ACCESS_ERROR = 0x62;
    public static final int REMOTE_OPERATIONAL_ERROR = 0x63;
    public static final int INVALID_RD_REQUEST = 0x64;

    /** The ACK that says nothing about credits. */
    public static final int ACK_WITHOUT_CREDITS = 0x1F;

    private static final int RNR_NAK = 0x20;

    public enum Kind {
        ACK,
        RNR_NAK,
        NAK,
        RESERVED
    }

    private Syndrome() {}

    public static Kind kind(int syndrome) {
        if (syndrome < RNR_NAK) {
            return Kind.ACK;
        }
        if (syndrome < 0x40) {
            return Kind.RNR_NAK;
        }
        return syndrome >= PSN_SEQUENCE_ERROR && syndrome <= INVALID_RD_REQUEST ? Kind.NAK : Kind.RESERVED;
    }

    /** The low five bits: an ACK's credit code or an RNR NAK's timer code. */
    public static int code(int syndrome) {
        return syndrome & 0x1F;
    }

    public static int rnrNak(int timerCode) {
        return RNR_NAK | timerCode;
    }

    /** The ACK that advertises as many of these posted receives as a credit code can, rounding down. */
    public static int ack(int receives) {
        if (receives <= 4) {
            return receives;
        }
        int log2 = 31 - Integer.numberOfLeadingZeros(receives);
        int halfStep = receives >> (log2 - 1) & 1;
        return Math.min(2 * log2 + halfStep, 30);
    }

    /** The receives that a credit code from 0 to 30 stands for: 0, 1, 2, 3, 4, 6, 8, 12 and so on. */
    public static int credits(int creditCode) {
        return creditCode < 2 ? creditCode : (2 + (creditCode & 1)) << (creditCode / 2 - 1);
    }

    /** The syndrome in words. */
    public static String describe(int syndrome) {
        return switch (kind(syndrome)) {
            case ACK -> "ACK";
            case RNR_NAK -> "RNR NAK " + Timeouts.describe(Timeouts.rnrWaitNanos(code(syndrome)));
            case NAK ->
                switch (syndrome) {
                    case PSN_SEQUENCE_ERROR -> "NAK sequence error";
                    case INVALID_REQUEST -> "NAK invalid request";
                    case REMOTE_ACCESS_ERROR -> "NAK remote access error";
                    case REMOTE_OPERATIONAL_ERROR -> "NAK remote operational error";
                    default -> "NAK invalid RD request";
                };
            case RESERVED -> "reserved syndrome 0x" + Integer.toHexString(syndrome);
        };
    }
}
