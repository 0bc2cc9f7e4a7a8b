/** Reads the Ethernet, IP and UDP headers that {@link io.jrxe.wire.Framing} writes, and flow control frames. Not exported. */
@NullMarked
package io.jrxe.wire.frame;

import org.jspecify.annotations.NullMarked;
