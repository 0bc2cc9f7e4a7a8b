/** {@code jrxe simulate}. */
@NullMarked
package io.jrxe.cli.simulate;

import org.jspecify.annotations.NullMarked;
