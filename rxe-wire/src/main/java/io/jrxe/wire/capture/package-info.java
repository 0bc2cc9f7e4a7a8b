/** Capture files. */
@NullMarked
package io.jrxe.wire.capture;

import org.jspecify.annotations.NullMarked;
