package io.jrxe.engine.device.verbs;

import io.jrxe.engine.core.transport.config.AdapterSettings;
import io.jrxe.engine.misuse.WarningPolicy;
import io.jrxe.engine.model.Datasheet;
import io.jrxe.verbs.Limit;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;

/** Everything that opening a device needs, with the fabric's defaults filled in. */
public record DeviceSetup(
        AdapterSettings adapter,
        Map<Limit, Long> limits,
        Datasheet like,
        IntSupplier keys,
        SplittableRandom random,
        WarningPolicy warnings) {}
