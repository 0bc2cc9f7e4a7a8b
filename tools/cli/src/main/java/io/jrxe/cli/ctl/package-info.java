/** {@code jrxe ctl}. Its commands are read and carried out in the JVM of the run that they control. */
@NullMarked
package io.jrxe.cli.ctl;

import org.jspecify.annotations.NullMarked;
