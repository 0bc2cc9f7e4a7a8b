package io.jrxe.uverbs.cm;

import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.PortSpace;
import java.util.stream.Stream;

/** {@code rdma_ucm_port_space}. A service id is this code, followed by a port. */
enum Space {
    /** Its ids can hold a port, but need an InfiniBand link for anything else. */
    IPOIB(0x002, PortSpace.UDP),
    TCP(0x106, PortSpace.TCP),
    UDP(0x111, PortSpace.UDP),
    IB(0x13F, PortSpace.IB);

    final int code;
    final PortSpace onTheWire;

    Space(int code, PortSpace onTheWire) {
        this.code = code;
        this.onTheWire = onTheWire;
    }

    static Space of(int code) {
        return Stream.of(values())
                .filter(space -> space.code == code)
                .findFirst()
                .orElseThrow(() ->
                        new VerbsException(Errno.EINVAL, "there is no port space 0x" + Integer.toHexString(code)));
    }

    long serviceId(int port) {
        return (long) code << Short.SIZE | port;
    }
}
