/** Writes a device's packets to a capture file. */
@NullMarked
package io.jrxe.engine.device.capture;

import org.jspecify.annotations.NullMarked;
