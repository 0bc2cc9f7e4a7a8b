package io.jrxe.uverbs.cm;

import io.jrxe.uverbs.abi.Fields;
import io.jrxe.uverbs.abi.Struct;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;
import java.net.Inet4Address;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.stream.Stream;

/** A {@code sockaddr_in}, {@code sockaddr_in6} or {@code sockaddr_ib}, kept as the program wrote it. Immutable. */
final class SocketAddress {
    /** The room that a {@code sockaddr_in6} takes. */
    static final int IP_ROOM = 28;

    /** And a {@code sockaddr_storage}. */
    static final int STORAGE_ROOM = 128;

    private static final int LARGEST = 48;
    private static final int PORT_OFFSET = 2;
    private static final int IPV4_OFFSET = 4;
    private static final int GID_OFFSET = 8;
    private static final int SCOPE_OFFSET = 24;
    private static final int SERVICE_ID_OFFSET = 24;
    private static final int SERVICE_MASK_OFFSET = 32;
    private static final long IPV4_MAPPED = 0xFFFFL << 32;
    private static final long PORT_BITS = 0xFFFF;

    static final SocketAddress NONE = new SocketAddress(ByteBuffer.allocate(LARGEST));

    enum Family {
        NONE(0, 0),
        IPV4(2, 16),
        IPV6(10, IP_ROOM),
        INFINIBAND(27, LARGEST);

        final int code;
        final int size;

        Family(int code, int size) {
            this.code = code;
            this.size = size;
        }

        static Family of(Gid gid) {
            return gid.toInetAddress() instanceof Inet4Address ? IPV4 : IPV6;
        }
    }

    /** Big-endian, as is every field but the family and the scope. */
    private final ByteBuffer bytes;

    private SocketAddress(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    /** An address without a family is {@link #NONE}. One that is unknown, or too large for its room, is refused. */
    static SocketAddress read(Fields in, int room) {
        byte[] raw = in.bytes(room);
        int code = new Fields(ByteBuffer.wrap(raw)).u16();
        Family family = familyOf(code)
                .filter(known -> known.size <= room)
                .orElseThrow(() -> new VerbsException(Errno.EINVAL, "address family " + code + " is not IPv4 or IPv6"));
        return new SocketAddress(ByteBuffer.allocate(LARGEST).put(0, raw, 0, family.size));
    }

    static SocketAddress require(Fields in, int room) {
        SocketAddress address = read(in, room);
        if (address.family() == Family.NONE) {
            throw new VerbsException(Errno.EINVAL, "the address has no family");
        }
        return address;
    }

    static SocketAddress of(Gid gid, int port) {
        return NONE.withFamily(Family.of(gid)).withGid(gid).withPort(port);
    }

    Family family() {
        return familyOf(inHostOrder().getShort(0)).orElseThrow();
    }

    /** Refuses a command that states another size for the address. */
    SocketAddress sized(int stated) {
        if (stated != family().size) {
            throw new VerbsException(Errno.EINVAL, "the address takes " + family().size + " B, not " + stated);
        }
        return this;
    }

    Gid gid() {
        return family() == Family.IPV4
                ? new Gid(0, IPV4_MAPPED | Integer.toUnsignedLong(bytes.getInt(IPV4_OFFSET)))
                : new Gid(bytes.getLong(GID_OFFSET), bytes.getLong(GID_OFFSET + Long.BYTES));
    }

    int port() {
        return family() == Family.INFINIBAND
                ? (int) (serviceId() & serviceMask() & PORT_BITS)
                : bytes.getChar(PORT_OFFSET);
    }

    /** The next three are of an InfiniBand address. */
    int partitionKey() {
        return bytes.getChar(PORT_OFFSET);
    }

    long serviceId() {
        return bytes.getLong(SERVICE_ID_OFFSET);
    }

    long serviceMask() {
        return bytes.getLong(SERVICE_MASK_OFFSET);
    }

    /** The next two are of an IPv6 address, and otherwise 0. */
    int scope() {
        return family() == Family.IPV6 ? inHostOrder().getInt(SCOPE_OFFSET) : 0;
    }

    int flowInfo() {
        return family() == Family.IPV6 ? bytes.getInt(IPV4_OFFSET) : 0;
    }

    boolean isUnspecified() {
        return family() == Family.IPV4 ? bytes.getInt(IPV4_OFFSET) == 0 : gid().equals(new Gid(0, 0));
    }

    boolean isLoopback() {
        return family() == Family.IPV4 ? gid().toInetAddress().isLoopbackAddress() : gid().equals(new Gid(0, 1));
    }

    /** Whether it is an IP address that a GID can stand for. An IPv4 address in IPv6's clothes is not. */
    boolean isIp() {
        return family() == Family.of(gid());
    }

    SocketAddress withFamily(Family family) {
        ByteBuffer copy = copy();
        copy.duplicate().order(ByteOrder.nativeOrder()).putShort(0, (short) family.code);
        return new SocketAddress(copy);
    }

    SocketAddress withGid(Gid gid) {
        return new SocketAddress(
                family() == Family.IPV4
                        ? copy().putInt(IPV4_OFFSET, (int) gid.interfaceId())
                        : copy().putLong(GID_OFFSET, gid.subnetPrefix())
                                .putLong(GID_OFFSET + Long.BYTES, gid.interfaceId()));
    }

    SocketAddress withPort(int port) {
        return family() == Family.INFINIBAND
                ? withService((serviceId() & ~PORT_BITS) | port, -1)
                : new SocketAddress(copy().putChar(PORT_OFFSET, (char) port));
    }

    SocketAddress withService(long id, long mask) {
        return new SocketAddress(copy().putLong(SERVICE_ID_OFFSET, id).putLong(SERVICE_MASK_OFFSET, mask));
    }

    SocketAddress withPartitionKey(int key) {
        return new SocketAddress(copy().putChar(PORT_OFFSET, (char) key));
    }

    /** The wildcard with which an id that is not bound sets out for this destination. */
    SocketAddress wildcard() {
        SocketAddress any = NONE.withFamily(family());
        return switch (family()) {
            case IPV6 -> new SocketAddress(any.bytes.putInt(SCOPE_OFFSET, bytes.getInt(SCOPE_OFFSET)));
            case INFINIBAND -> any.withPartitionKey(partitionKey());
            case IPV4, NONE -> any;
        };
    }

    Struct encode(int room) {
        byte[] shown = new byte[Math.min(room, family().size)];
        bytes.get(0, shown);
        return new Struct().bytes(shown).padTo(room);
    }

    @Override
    public String toString() {
        return family() == Family.IPV4 ? gid().toInetAddress().getHostAddress() : gid().toString();
    }

    private static Optional<Family> familyOf(int code) {
        return Stream.of(Family.values()).filter(family -> family.code == code).findFirst();
    }

    private ByteBuffer copy() {
        return ByteBuffer.allocate(LARGEST).put(0, bytes, 0, LARGEST);
    }

    private ByteBuffer inHostOrder() {
        return bytes.duplicate().order(ByteOrder.nativeOrder());
    }
}
