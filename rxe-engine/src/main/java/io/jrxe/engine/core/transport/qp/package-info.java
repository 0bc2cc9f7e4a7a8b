/** What the three state machines of a QP share, and the table of its states. */
@NullMarked
package io.jrxe.engine.core.transport.qp;

import org.jspecify.annotations.NullMarked;
