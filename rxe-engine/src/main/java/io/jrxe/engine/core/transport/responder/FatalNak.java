package io.jrxe.engine.core.transport.responder;

/**
 * A responder's decision to end the connection, from the check that failed until the NAK has left.
 *
 * @param psn that of the offending packet
 * @param blamesReceive whether the receive in use reports it; otherwise an event does
 */
public record FatalNak(ResponderFault fault, long psn, boolean blamesReceive, String explanation) {}
