package io.jrxe.wire;

/** Atomic Extended Transport Header: the word to act on, and the operands. */
public final class AtomicEthView extends HeaderView {
    AtomicEthView() {}

    public long virtualAddress() {
        return buffer.getLong(offset);
    }

    public int remoteKey() {
        return buffer.getInt(offset + 8);
    }

    public long swapOrAdd() {
        return buffer.getLong(offset + 12);
    }

    public long compare() {
        return buffer.getLong(offset + 20);
    }

    public void set(long virtualAddress, int remoteKey, long swapOrAdd, long compare) {
        buffer.putLong(offset, virtualAddress).putInt(offset + 8, remoteKey);
        buffer.putLong(offset + 12, swapOrAdd).putLong(offset + 20, compare);
    }
}
