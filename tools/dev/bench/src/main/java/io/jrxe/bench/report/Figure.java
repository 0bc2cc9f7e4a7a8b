package io.jrxe.bench.report;

import io.jrxe.bench.probe.Probe;

/** One of the numbers that a probe gives. */
public record Figure(String label, Probe probe, String key, Unit unit) {}
