/**
 * The connection manager, under the names that librdmacm gives it. It finds a listener by address and port, and agrees on
 * QP numbers, PSNs and depths over the fabric itself.
 *
 * <p>{@link io.jrxe.verbs.cm.Listener} and {@link io.jrxe.verbs.cm.Connection} are the short form. They are built on the
 * event-level {@link io.jrxe.verbs.cm.EventChannel} and {@link io.jrxe.verbs.cm.CmId}.
 */
@NullMarked
package io.jrxe.verbs.cm;

import org.jspecify.annotations.NullMarked;
