/**
 * The InfiniBand connection manager, as RDMA CM uses it. It knows messages, timers and the terms of a connection, but no
 * QP: moving that is left to its user.
 */
@NullMarked
package io.jrxe.engine.core.cm;

import org.jspecify.annotations.NullMarked;
