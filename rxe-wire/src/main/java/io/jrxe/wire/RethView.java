package io.jrxe.wire;

/** RDMA Extended Transport Header: where in the responder's memory the whole message lies. */
public final class RethView extends HeaderView {
    RethView() {}

    public long virtualAddress() {
        return buffer.getLong(offset);
    }

    public int remoteKey() {
        return buffer.getInt(offset + 8);
    }

    /** The length of the whole message, unsigned. */
    public long length() {
        return Integer.toUnsignedLong(buffer.getInt(offset + 12));
    }

    public void set(long virtualAddress, int remoteKey, long length) {
        buffer.putLong(offset, virtualAddress).putInt(offset + 8, remoteKey).putInt(offset + 12, (int) length);
    }
}
