/**
 * The reliable connection transport.
 *
 * <pre>
 * send queue -> Requester -> request  ->  Responder -> memory, receive queue, completion queue
 *                                            | ResponderRing
 * completion <- Completer <- response <-  ResponseSender
 * </pre>
 *
 * This package puts a device together. Read {@link io.jrxe.engine.core.transport.Adapter} first, and then the folders
 * {@code requester}, {@code responder} and {@code completer}. PSNs are kept as 64-bit counts that do not wrap, and cut to
 * 24 bits only for the wire.
 */
@NullMarked
package io.jrxe.engine.core.transport;

import org.jspecify.annotations.NullMarked;
