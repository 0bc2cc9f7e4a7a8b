package io.jrxe.verbs;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;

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

    /** The short form of RFC 5952, as {@code ibv_devinfo} prints it: {@code fe80::1} or {@code ::ffff:192.0.2.1}. */
    @Override
    public String toString() {
        InetAddress address = toInetAddress();
        String full = address.getHostAddress();
        if (address instanceof Inet4Address) {
            return "::ffff:" + full;
        }
        List<String> groups = List.of(full.split(":"));
        for (int zeros = groups.size(); zeros > 1; zeros--) {
            int start = Collections.indexOfSubList(groups, Collections.nCopies(zeros, "0"));
            if (start >= 0) {
                return String.join(":", groups.subList(0, start)) + "::"
                        + String.join(":", groups.subList(start + zeros, groups.size()));
            }
        }
        return full;
    }
}
