package io.jrxe.verbs;

/** A place in a peer's memory, and the key that opens it. */
public record RemoteAddress(long address, int rkey) {
    public RemoteAddress plus(long offset) {
        return new RemoteAddress(address + offset, rkey);
    }

    @Override
    public String toString() {
        return String.format("0x%x, rkey 0x%x", address, rkey);
    }
}
