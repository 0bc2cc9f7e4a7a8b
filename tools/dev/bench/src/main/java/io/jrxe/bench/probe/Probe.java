package io.jrxe.bench.probe;

import java.util.Map;
import java.util.function.Function;

/**
 * One measurement.
 *
 * @param body gives figures by name, or throws {@link NotMeasured}
 */
public record Probe(String name, Function<Testbed, Map<String, Double>> body) {}
