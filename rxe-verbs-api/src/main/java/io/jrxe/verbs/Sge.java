package io.jrxe.verbs;

/** A scatter/gather entry: a range of local registered memory. */
public record Sge(long address, long length, int lkey) {
    public Sge {
        if (length < 0 || length > 0xFFFF_FFFFL) {
            throw new VerbsException(Errno.EINVAL, "SGE length " + length + " is outside 0..4294967295");
        }
    }

    @Override
    public String toString() {
        return String.format("%d B at 0x%x, lkey 0x%x", length, address, lkey);
    }
}
