/** The comparison: what is measured, against what, and the command that does it. */
@NullMarked
package io.jrxe.bench;

import org.jspecify.annotations.NullMarked;
