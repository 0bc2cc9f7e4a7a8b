package io.jrxe.wire;

/** ACK Extended Transport Header: an 8-bit {@link Syndrome}, then a 24-bit message sequence number. */
public final class AethView extends HeaderView {
    AethView() {}

    public int syndrome() {
        return buffer.get(offset) & 0xFF;
    }

    public int msn() {
        return buffer.getInt(offset) & LOW_24_BITS;
    }

    public void set(int syndrome, int msn) {
        buffer.putInt(offset, syndrome << 24 | (msn & LOW_24_BITS));
    }
}
