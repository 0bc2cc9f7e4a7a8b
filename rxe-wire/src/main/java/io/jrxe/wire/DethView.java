package io.jrxe.wire;

/** Datagram Extended Transport Header: what a connection would otherwise tell the receiver. */
public final class DethView extends HeaderView {
    DethView() {}

    public int queueKey() {
        return buffer.getInt(offset);
    }

    public int sourceQp() {
        return buffer.getInt(offset + 4) & LOW_24_BITS;
    }

    public void set(int queueKey, int sourceQp) {
        buffer.putInt(offset, queueKey).putInt(offset + 4, sourceQp & LOW_24_BITS);
    }
}
