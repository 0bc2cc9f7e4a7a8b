package io.jrxe.engine.topology;

import java.time.Duration;

/** A full-duplex Ethernet link, the same in both directions. Immutable; each method returns a changed copy. */
public final class Cable {
    private static final Duration LONGEST_DELAY = Duration.ofSeconds(1);

    /** What is on the wire is in memory. This is a little more than 10 ms at 100 Gbit/s. */
    private static final long MAX_BYTES_IN_FLIGHT = 128 << 20;

    private final long bitsPerSecond;
    private final Duration delay;
    private final int mtu;

    private Cable(long bitsPerSecond, Duration delay, int mtu) {
        this.bitsPerSecond = bitsPerSecond;
        this.delay = delay;
        this.mtu = mtu;
        if (bytesInFlight() > MAX_BYTES_IN_FLIGHT) {
            throw new IllegalArgumentException("a link of this rate and delay would hold more than 128 MiB");
        }
    }

    /** A cable of 0.001 to 3200 Gbit/s, with a delay of 1 us and an MTU of 9000. */
    public static Cable gbit(double gigabitsPerSecond) {
        if (!(gigabitsPerSecond >= 0.001 && gigabitsPerSecond <= 3200)) {
            throw new IllegalArgumentException("a link's rate must be 0.001 to 3200 Gbit/s");
        }
        return new Cable(Math.round(gigabitsPerSecond * 1e9), Duration.ofNanos(1000), 9000);
    }

    /** How long a bit takes from one end to the other. */
    public Cable delay(Duration value) {
        if (value.isNegative() || value.compareTo(LONGEST_DELAY) > 0) {
            throw new IllegalArgumentException("a link's delay must be 0 to 1 s");
        }
        return new Cable(bitsPerSecond, value, mtu);
    }

    public Duration delay() {
        return delay;
    }

    /** The longest IP packet. Longer ones are dropped, and a NIC's active MTU follows from its cable's. */
    public Cable mtu(int value) {
        if (value < 352 || value > 65_536) {
            throw new IllegalArgumentException("a link's MTU must be 352 to 65536");
        }
        return new Cable(bitsPerSecond, delay, value);
    }

    public int mtu() {
        return mtu;
    }

    public long bitsPerSecond() {
        return bitsPerSecond;
    }

    /** The bandwidth-delay product of one direction. */
    public long bytesInFlight() {
        return (long) Math.ceil(bitsPerSecond * (double) delay.toNanos() / 8e9);
    }
}
