/** {@code jrxe serve} and {@code jrxe request}: one QP, connected by hand to somebody else's. */
@NullMarked
package io.jrxe.cli.manual;

import org.jspecify.annotations.NullMarked;
