/** {@code jrxe rping}: either end of rdma-core's {@code rping}. */
@NullMarked
package io.jrxe.cli.rping;

import org.jspecify.annotations.NullMarked;
