package io.jrxe.engine.core.cm;

import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmType;
import io.jrxe.wire.cm.CmView;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How RDMA CM puts IP ports into InfiniBand's messages: the destination goes into the service id, and the source into a
 * header at the front of the private data.
 */
public record Addressing(PortSpace space, int sourcePort, int destinationPort) {
    static final int HEADER_LENGTH = 36;

    /** Null unless the message is for a space that takes its kind, and its header is of version 0 and of the device's IP version. */
    static @Nullable Addressing of(CmView request, IpAddress device) {
        long serviceId = request.get(CmField.SERVICE_ID);
        PortSpace usual = request.type() == CmType.REQ ? PortSpace.TCP : PortSpace.UDP;
        PortSpace space = serviceId >>> 16 == code(PortSpace.IB) ? PortSpace.IB : usual;
        ByteBuffer header = request.privateData();
        if (serviceId >>> 16 != code(space) || header.get(0) != 0 || (header.get(1) >> 4 & 0xF) != ipVersion(device)) {
            return null;
        }
        return new Addressing(space, header.getChar(2), (int) serviceId & 0xFFFF);
    }

    void writeTo(CmView request, IpAddress source, IpAddress destination, byte[] privateData) {
        request.set(CmField.SERVICE_ID, serviceId());
        ByteBuffer header = request.privateData()
                .put((byte) 0)
                .put((byte) (ipVersion(source) << 4))
                .putChar((char) sourcePort);
        for (IpAddress address : List.of(source, destination)) {
            // Unlike in a GID, an IPv4 address follows twelve zero bytes.
            header.putLong(address.high()).putLong(address.isIpv4() ? address.low() & 0xFFFF_FFFFL : address.low());
        }
        header.put(privateData);
    }

    long serviceId() {
        return (long) code(space) << 16 | destinationPort;
    }

    private static int code(PortSpace space) {
        return switch (space) {
            case TCP -> 0x0106;
            case UDP -> 0x0111;
            case IB -> 0x013F;
        };
    }

    private static int ipVersion(IpAddress address) {
        return address.isIpv4() ? 4 : 6;
    }
}
