package io.jrxe.junit;

import io.jrxe.engine.trace.TraceEvent;

/** The test has crashed or restarted a host. */
record HostChanged(long timeNanos, String device, String describe) implements TraceEvent {}
