package io.jrxe.cli.ctl;

import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Narrows a command to the QPs of one number, of which each device may have one. */
final class QpFlag implements IntPredicate {
    @Option(names = "--qp", paramLabel = "N", description = "Only the QP with this number.")
    @Nullable
    Integer number;

    @Override
    public boolean test(int candidate) {
        return number == null || number == candidate;
    }

    String describe() {
        return number == null ? "QP" : "QP " + number;
    }
}
