package io.jrxe.wire;

import java.math.BigDecimal;
import java.math.MathContext;

/** The five-bit codes by which InfiniBand states a time. */
public final class Timeouts {
    private Timeouts() {}

    /** The wait for an acknowledgement, 4.096 us x 2^code. As a QP's {@code timeout}, code 0 means no timer at all. */
    public static long ackTimeoutNanos(int code) {
        return 4096L << code;
    }

    /** The least wait after an RNR NAK. Code 0 is the longest, 655.36 ms. */
    public static long rnrWaitNanos(int code) {
        // The steps are those of the credit codes, in units of 10 us, with 0 standing for 32.
        return 10_000L * Syndrome.credits(code == 0 ? 32 : code);
    }

    /** A time to five digits in the unit that suits it, such as "81.92 ms". */
    public static String describe(long nanos) {
        int scale = nanos < 1_000_000 ? 3 : nanos < 1_000_000_000 ? 6 : 9;
        BigDecimal value = BigDecimal.valueOf(nanos, scale).round(new MathContext(5));
        return value.stripTrailingZeros().toPlainString() + (scale == 3 ? " us" : scale == 6 ? " ms" : " s");
    }
}
