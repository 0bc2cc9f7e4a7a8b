package io.jrxe.engine.core.transport;

/**
 * A responder's decision to end the connection.
 *
 * @param psn that of the offending packet
 * @param blamesReceive whether the receive in use reports it; otherwise an event does
 */
record Refusal(ResponderFault fault, long psn, boolean blamesReceive, String explanation) {}
