package io.jrxe.script.run;

/** Something that happened in a step, and waits for an expectation to take it. */
record Observation<T>(T what, long timeNanos, int step) {}
