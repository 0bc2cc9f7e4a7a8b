package io.jrxe.properties.world;

/** A device and its link. */
public record Host(boolean linux, int gigabits, int delayMicros) {
    /** Linux rounds IRD and ORD up to a power of two. */
    public int grant(int depth) {
        int power = 1;
        while (power < depth) {
            power *= 2;
        }
        return linux && depth > 0 ? power : depth;
    }

    public Depths grant(Depths asked) {
        return new Depths(grant(asked.ird()), grant(asked.ord()));
    }

    @Override
    public String toString() {
        return (linux ? "linux, " : "strict, ") + gigabits + " Gbit/s, " + delayMicros + " us";
    }
}
