package io.jrxe.analyzer.decode;

import io.jrxe.wire.IpAddress;

/**
 * What the layers below the BTH say about a packet.
 *
 * @param source on native InfiniBand the LID, since only some packets carry a GID
 * @param vlanTag the innermost VLAN's priority and id, or -1
 * @param identification the IPv4 identification, or 0
 * @param sourceMac of the innermost Ethernet header, or 0
 * @param vantage a digest of all that differs between two sightings of one packet: interface, MAC addresses, tags,
 *     tunnel and hop limit
 */
public record Envelope(
        Encapsulation encapsulation,
        IpAddress source,
        IpAddress destination,
        int sourcePort,
        int destinationPort,
        int trafficClass,
        int vlanTag,
        int identification,
        long sourceMac,
        int vantage) {

    public enum Encapsulation {
        ROCE_V2("RoCEv2"),
        ROCE_V1("RoCEv1"),
        INFINIBAND("InfiniBand");

        private final String title;

        Encapsulation(String title) {
            this.title = title;
        }

        @Override
        public String toString() {
            return title;
        }
    }

    public int dscp() {
        return trafficClass >> 2;
    }

    public int ecn() {
        return trafficClass & 3;
    }

    public int vlanId() {
        return vlanTag & 0xFFF;
    }

    public int vlanPriority() {
        return vlanTag >> 13;
    }

    /** The priority that PFC knows it by: the VLAN's, or else the DSCP's class, as adapters map it by default. */
    public int priority() {
        return vlanTag >= 0 && vlanPriority() > 0 ? vlanPriority() : dscp() >> 3;
    }

    public String sourceText() {
        return text(source);
    }

    public String destinationText() {
        return text(destination);
    }

    private String text(IpAddress address) {
        return switch (encapsulation) {
            case ROCE_V2 -> address.toString();
            case ROCE_V1 -> address.isIpv4() ? "::ffff:" + address : address.toString();
            case INFINIBAND -> "lid:" + address.low();
        };
    }
}
