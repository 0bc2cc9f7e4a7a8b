/** The completer, which matches responses to requests, completes work, and decides when to resend. */
@NullMarked
package io.jrxe.engine.core.transport.completer;

import org.jspecify.annotations.NullMarked;
