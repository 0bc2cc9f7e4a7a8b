/** The responder, which executes requests and answers them, and its ring of READs and atomics. */
@NullMarked
package io.jrxe.engine.core.transport.responder;

import org.jspecify.annotations.NullMarked;
