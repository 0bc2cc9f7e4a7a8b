package io.jrxe.wire;

/** The addresses and UDP ports of a packet, all of which its ICRC covers. */
public record Flow(IpAddress source, int sourcePort, IpAddress destination, int destinationPort) {
    /** The UDP port assigned to RoCEv2. */
    public static final int ROCE_PORT = 4791;

    public Flow {
        if (source.isIpv4() != destination.isIpv4()) {
            throw new IllegalArgumentException(source + " and " + destination + " are of different IP versions");
        }
    }

    public boolean isIpv4() {
        return source.isIpv4();
    }
}
