/** {@code jrxe perf}: bandwidth and latency between two processes, or within one. */
@NullMarked
package io.jrxe.cli.perf;

import org.jspecify.annotations.NullMarked;
