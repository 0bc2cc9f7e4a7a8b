/** {@code jrxe pingpong}: either end of rdma-core's {@code ibv_rc_pingpong} and its UC, UD and SRQ siblings. */
@NullMarked
package io.jrxe.cli.pingpong;

import org.jspecify.annotations.NullMarked;
