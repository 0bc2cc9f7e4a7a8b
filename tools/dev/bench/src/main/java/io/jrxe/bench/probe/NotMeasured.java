package io.jrxe.bench.probe;

/** A program was missing, failed, or printed no figure. */
public final class NotMeasured extends RuntimeException {
    private static final long serialVersionUID = 1;

    public NotMeasured(String reason) {
        super(reason);
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
