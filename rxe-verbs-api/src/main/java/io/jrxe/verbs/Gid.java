package io.jrxe.verbs;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/** A port's 128-bit address. In RoCEv2 it is an IPv6 address, or {@code ::ffff:a.b.c.d} for IPv4. */
public record Gid(long subnetPrefix, long interfaceId) {
    public static Gid of(InetAddress address) {
        ByteBuffer bytes = ByteBuffer.wrap(address.getAddress());
        return address instanceof Inet4Address
                ? new Gid(0, 0xFFFFL << 32 | Integer.toUnsignedLong(bytes.getInt()))
                : new Gid(bytes.getLong(), bytes.getLong());
    }

    public InetAddress toInetAddress() {
        try {
            return InetAddress.getByAddress(ByteBuffer.allocate(16)
                    .putLong(subnetPrefix)
                    .putLong(interfaceId)
                    .array());
        } catch (UnknownHostException e) {
            throw new AssertionError("sixteen bytes are always an address", e);
        }
    }

    @Override
    public String toString() {
        InetAddress address = toInetAddress();
        return (address instanceof Inet4Address ? "::ffff:" : "") + address.getHostAddress();
    }
}
