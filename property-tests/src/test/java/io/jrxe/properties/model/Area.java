package io.jrxe.properties.model;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Memory that the device may use, with what it held at first. Its pieces lie in reverse order, with guards between. */
public final class Area {
    private static final int GUARD = 8;

    private final byte[] memory;
    private final byte[] original;
    private final int[] starts;
    private final int[] lengths;

    /** The seed decides the contents, and where the cuts fall. A piece may be empty. */
    public Area(long seed, int length, int pieces) {
        SplittableRandom random = new SplittableRandom(seed);
        memory = new byte[length + (pieces + 1) * GUARD];
        random.nextBytes(memory);
        original = memory.clone();
        starts = new int[pieces];
        lengths = new int[pieces];
        int left = length;
        int end = memory.length;
        for (int i = 0; i < pieces; i++) {
            lengths[i] = i == pieces - 1 ? left : random.nextInt(left + 1);
            left -= lengths[i];
            end -= GUARD + lengths[i];
            starts[i] = end;
        }
    }

    /** All of it, guards included. */
    public ByteBuffer buffer() {
        return ByteBuffer.wrap(memory);
    }

    public int pieces() {
        return starts.length;
    }

    public int start(int piece) {
        return starts[piece];
    }

    public int length(int piece) {
        return lengths[piece];
    }

    public int length() {
        return memory.length - (pieces() + 1) * GUARD;
    }

    /** The pieces end to end, as they were at first. */
    public byte[] before() {
        return join(original);
    }

    /** The pieces end to end, as they are now. */
    public byte[] now() {
        return join(memory);
    }

    public boolean guardsAreIntact() {
        return isIntact(memory.length - GUARD) && Arrays.stream(starts).allMatch(start -> isIntact(start - GUARD));
    }

    private boolean isIntact(int guard) {
        return Arrays.equals(memory, guard, guard + GUARD, original, guard, guard + GUARD);
    }

    private byte[] join(byte[] source) {
        ByteBuffer joined = ByteBuffer.allocate(length());
        for (int i = 0; i < pieces(); i++) {
            joined.put(source, starts[i], lengths[i]);
        }
        return joined.array();
    }
}
