package io.jrxe.interop.support;

/** How a process ended, and what it printed. */
public record Result(Command command, int status, String out, String err) {
    private static final int SHOWN_CHARACTERS = 8000;

    public Result assertSuccess() {
        return assertStatus(0);
    }

    /** Fails, showing the output, unless the process ended with this status. */
    public Result assertStatus(int expected) {
        if (status != expected) {
            throw new AssertionError("expected exit status " + expected + ", but " + this);
        }
        return this;
    }

    @Override
    public String toString() {
        return describe(command, "exited with " + status, out, err);
    }

    static String describe(Command command, String event, String out, String err) {
        return "`" + command + "` " + event + "\n--- stdout\n" + tail(out) + "--- stderr\n" + tail(err);
    }

    private static String tail(String text) {
        return text.length() <= SHOWN_CHARACTERS ? text : "..." + text.substring(text.length() - SHOWN_CHARACTERS);
    }
}
