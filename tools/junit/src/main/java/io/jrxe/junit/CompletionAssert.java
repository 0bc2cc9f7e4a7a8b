package io.jrxe.junit;

import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import java.util.Objects;
import org.opentest4j.AssertionFailedError;

/** Assertions on one completion. Each failure shows the whole completion, with its explanation. */
public final class CompletionAssert {
    private final WorkCompletion actual;

    private CompletionAssert(WorkCompletion actual) {
        this.actual = actual;
    }

    /** For a completion from any queue. */
    public static CompletionAssert of(WorkCompletion completion) {
        return new CompletionAssert(Objects.requireNonNull(completion, "completion"));
    }

    public CompletionAssert succeeded() {
        return check("status", WcStatus.SUCCESS, actual.status());
    }

    public CompletionAssert failedWith(WcStatus status) {
        if (status == WcStatus.SUCCESS) {
            throw new IllegalArgumentException("SUCCESS is no failure; use succeeded()");
        }
        return check("status", status, actual.status());
    }

    public CompletionAssert hasWrId(long wrId) {
        return check("wr_id", wrId, actual.wrId());
    }

    public CompletionAssert hasOpcode(WcOpcode opcode) {
        return check("opcode", opcode, actual.opcode());
    }

    public CompletionAssert hasLength(long bytes) {
        return check("length", bytes, actual.byteLength());
    }

    public CompletionAssert hasImmediate(int value) {
        return check("immediate data", value, actual.hasImmediate() ? actual.immediate() : "none");
    }

    /** The explanation contains these words. Its wording may change, so choose few. */
    public CompletionAssert because(String words) {
        if (!actual.explanation().contains(words)) {
            throw new AssertionFailedError("expected an explanation with \"" + words + "\", but got " + actual);
        }
        return this;
    }

    public WorkCompletion get() {
        return actual;
    }

    private CompletionAssert check(String what, Object expected, Object found) {
        if (!expected.equals(found)) {
            throw new AssertionFailedError(
                    "expected " + what + " " + expected + ", but got " + actual, expected, found);
        }
        return this;
    }
}
