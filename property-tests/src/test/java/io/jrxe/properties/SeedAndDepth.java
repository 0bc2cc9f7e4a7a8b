package io.jrxe.properties;

import java.util.concurrent.ThreadLocalRandom;
import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.PropagationMode;
import net.jqwik.api.lifecycle.PropertyAttributes;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;

/**
 * Gives every property in this module its seed from {@code jrxe.seed}, a number or {@code fresh}, and multiplies its
 * tries by {@code jrxe.depth}. jqwik finds this hook as a service, so a property needs no annotation.
 */
public final class SeedAndDepth implements AroundPropertyHook {
    private static final int JQWIK_DEFAULT_TRIES = 1000;
    private static final int DEPTH = Integer.getInteger("jrxe.depth", 1);
    private static final long SEED = chooseSeed(System.getProperty("jrxe.seed", "1"));

    private static long chooseSeed(String wanted) {
        return wanted.equals("fresh") ? ThreadLocalRandom.current().nextLong(Long.MAX_VALUE) : Long.parseLong(wanted);
    }

    @Override
    public PropagationMode propagateTo() {
        return PropagationMode.ALL_DESCENDANTS;
    }

    @Override
    public PropertyExecutionResult aroundProperty(PropertyLifecycleContext context, PropertyExecutor property)
            throws Throwable {
        PropertyAttributes attributes = context.attributes();
        int tries = attributes.tries().orElse(JQWIK_DEFAULT_TRIES);
        // Properties that share a generator would otherwise all see the same values.
        attributes.setSeed(Long.toString(SEED + context.targetMethod().getName().hashCode()));
        // An @Example has one try at any depth.
        if (tries > 1 && DEPTH > 1) {
            attributes.setTries(tries * DEPTH);
            System.out.printf("%s: %d tries, -Djrxe.seed=%d%n", context.label(), tries * DEPTH, SEED);
        }
        return property.execute();
    }
}
