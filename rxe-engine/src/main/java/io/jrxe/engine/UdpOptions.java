package io.jrxe.engine;

import io.jrxe.engine.core.transport.config.Limits;
import java.util.OptionalLong;

/** The socket of a {@link UdpFabric}. Immutable; each method returns a changed copy. */
public final class UdpOptions {
    final boolean offload;
    final boolean portable;
    final int socketBufferBytes;
    final OptionalLong seed;

    private UdpOptions(boolean offload, boolean portable, int socketBufferBytes, OptionalLong seed) {
        this.offload = offload;
        this.portable = portable;
        this.socketBufferBytes = socketBufferBytes;
        this.seed = seed;
    }

    /** Batches where Linux allows them, asks for socket buffers of 4 MiB, and makes keys unpredictable. */
    public static UdpOptions defaults() {
        return new UdpOptions(true, false, 4 << 20, OptionalLong.empty());
    }

    /** Sends each packet by itself, so that tcpdump on loopback sees single packets and not batches. */
    public UdpOptions noOffload() {
        return new UdpOptions(false, portable, socketBufferBytes, seed);
    }

    /**
     * Uses the JDK's socket, as on systems without epoll. Only jrxe peers are then sure to work: over IPv4 others may refuse
     * the ICRCs, and over IPv6 their packets without a UDP checksum are discarded.
     */
    public UdpOptions portable() {
        return new UdpOptions(offload, true, socketBufferBytes, seed);
    }

    /** The size to ask for. The window towards each peer follows from what the system grants. */
    public UdpOptions socketBufferBytes(int value) {
        Limits.requireRange("socket buffer size", value, 16_384, 1 << 30);
        return new UdpOptions(offload, portable, value, seed);
    }

    /** Makes keys, first PSNs and the choices of fault rules repeatable, and so keys predictable. */
    public UdpOptions seed(long value) {
        return new UdpOptions(offload, portable, socketBufferBytes, OptionalLong.of(value));
    }
}
