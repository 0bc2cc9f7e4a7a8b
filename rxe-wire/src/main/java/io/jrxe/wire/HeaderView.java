package io.jrxe.wire;

import java.nio.ByteBuffer;

/** A window on one header in a big-endian buffer. Its {@link PacketView} has checked the length and aims it. */
abstract class HeaderView {
    static final int LOW_24_BITS = 0xFF_FFFF;
    static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    ByteBuffer buffer = NOTHING;
    int offset;

    final void aim(ByteBuffer buffer, int offset) {
        this.buffer = buffer;
        this.offset = offset;
    }
}
