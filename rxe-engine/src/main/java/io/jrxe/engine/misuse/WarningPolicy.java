package io.jrxe.engine.misuse;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.Warning;
import java.util.Set;
import java.util.function.Consumer;

/** What the user wants done about warnings; see {@link DeviceOptions}. */
public record WarningPolicy(
        Consumer<Warning> handler, Set<Warning.Kind> ignored, boolean fatalMisuse, boolean checksPayloads) {}
