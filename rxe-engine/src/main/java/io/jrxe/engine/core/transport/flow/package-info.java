/** Keeps a sender from flooding the path. This is no part of the protocol: it only delays packets. */
@NullMarked
package io.jrxe.engine.core.transport.flow;

import org.jspecify.annotations.NullMarked;
