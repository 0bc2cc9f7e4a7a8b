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

    /**
     * jrxe's use of a reserved bit, which others ignore: the sender is not on port 4791, and must be answered at the
     * datagram's UDP source port. A device on port 4791 never sets it.
     */
    public boolean listensOnSourcePort() {
        return buffer.get(offset + 4) == 1;
    }

    public void listensOnSourcePort(boolean value) {
        buffer.put(offset + 4, (byte) (value ? 1 : 0));
    }

    public void set(int queueKey, int sourceQp) {
        buffer.putInt(offset, queueKey).putInt(offset + 4, sourceQp & LOW_24_BITS);
    }
}
