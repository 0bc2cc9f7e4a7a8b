/** The requester, which turns the send queue into request packets. */
@NullMarked
package io.jrxe.engine.core.transport.requester;

import org.jspecify.annotations.NullMarked;
