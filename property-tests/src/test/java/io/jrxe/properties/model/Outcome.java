package io.jrxe.properties.model;

import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import java.util.Optional;
import java.util.OptionalInt;

/** A completion, as plain data. */
public record Outcome(
        long id,
        WcStatus status,
        WcOpcode opcode,
        long length,
        Optional<Integer> immediate,
        OptionalInt invalidatedKey) {
    public static Outcome of(WorkCompletion completion) {
        return new Outcome(
                completion.wrId(),
                completion.status(),
                completion.opcode(),
                completion.byteLength(),
                completion.hasImmediate() ? Optional.of(completion.immediate()) : Optional.empty(),
                completion.invalidatedKey());
    }

    public boolean succeeded() {
        return status == WcStatus.SUCCESS;
    }
}
