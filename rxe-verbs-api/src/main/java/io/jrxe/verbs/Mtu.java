package io.jrxe.verbs;

/** The payload that one packet may carry. */
public enum Mtu {
    MTU_256(256),
    MTU_512(512),
    MTU_1024(1024),
    MTU_2048(2048),
    MTU_4096(4096);

    private final int bytes;

    Mtu(int bytes) {
        this.bytes = bytes;
    }

    /** The MTU of exactly this many bytes; any other number is refused with {@code EINVAL}. */
    public static Mtu of(int bytes) {
        for (Mtu mtu : values()) {
            if (mtu.bytes == bytes) {
                return mtu;
            }
        }
        throw new VerbsException(Errno.EINVAL, "MTU " + bytes + " is not one of 256, 512, 1024, 2048 and 4096");
    }

    public int bytes() {
        return bytes;
    }

    /** The smaller of the two. */
    public Mtu min(Mtu other) {
        return bytes <= other.bytes ? this : other;
    }
}
