package io.jrxe.junit;

import io.jrxe.engine.trace.TraceEvent;

/**
 * An event with its place among all that were kept.
 *
 * @param packetsBefore how many packets had been sent before it
 */
record Numbered(long number, long packetsBefore, TraceEvent event) {}
