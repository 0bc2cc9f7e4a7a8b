package io.jrxe.properties.world;

/** A QP's {@code timeout}, {@code retry_cnt}, {@code rnr_retry} and {@code min_rnr_timer}. */
public record Retries(int timeout, int count, int rnrCount, int rnrTimer) {
    public static final Retries PATIENT = new Retries(14, 7, 7, 18);

    @Override
    public String toString() {
        return "timeout %d, retry_cnt %d, rnr_retry %d, min_rnr_timer %d".formatted(timeout, count, rnrCount, rnrTimer);
    }
}
