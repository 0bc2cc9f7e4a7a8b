package io.jrxe.wire.cm;

/** Why a CM request was refused, in words. */
public final class CmReasons {
    private CmReasons() {}

    /** The {@link CmField#REASON} of a REJ. */
    public static String reject(int reason) {
        return switch (reason) {
            case 1 -> "no QP available";
            case 3 -> "no resources";
            case 4 -> "timeout";
            case 5 -> "unsupported request";
            case 6 -> "invalid communication id";
            case 8 -> "invalid service id";
            case 9 -> "invalid transport type";
            case 10 -> "stale connection";
            case 12 -> "invalid GID";
            case 26 -> "invalid path MTU";
            case 27 -> "too few responder resources";
            case 28 -> "refused by the application";
            case 29 -> "invalid RNR retry count";
            case 30 -> "duplicate communication id";
            case 31 -> "invalid class version";
            default -> "uncommon reason";
        };
    }

    /** The {@link CmField#STATUS} of a SIDR REP. */
    public static String resolution(int status) {
        return switch (status) {
            case 0 -> "resolved";
            case 1 -> "unsupported service id";
            case 2 -> "refused by the application";
            case 3 -> "no QP available";
            case 4 -> "redirected";
            case 5 -> "invalid class version";
            default -> "uncommon status";
        };
    }
}
