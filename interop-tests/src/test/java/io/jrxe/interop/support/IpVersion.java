package io.jrxe.interop.support;

/** The lab's RoCE addresses. They mean the lab only to processes that run inside it. */
public enum IpVersion {
    IPV4("198.51.100.1", "198.51.100.11", 1),
    IPV6("fd00:4791::1", "fd00:4791::11", 2);

    private final String hostAddress;
    private final String guestAddress;
    private final int guestGidIndex;

    IpVersion(String hostAddress, String guestAddress, int guestGidIndex) {
        this.hostAddress = hostAddress;
        this.guestAddress = guestAddress;
        this.guestGidIndex = guestGidIndex;
    }

    public String hostAddress() {
        return hostAddress;
    }

    public String guestAddress() {
        return guestAddress;
    }

    public int guestGidIndex() {
        return guestGidIndex;
    }
}
