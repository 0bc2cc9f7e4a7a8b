package io.jrxe.engine.trace;

/**
 * Sees what a device does, as it does it. It runs under the fabric's lock, so it must be quick and make no verbs call.
 * What it throws comes out of the next verbs call. With no listener, no event is even built.
 */
@FunctionalInterface
public interface TraceListener {
    void onEvent(TraceEvent event);
}
