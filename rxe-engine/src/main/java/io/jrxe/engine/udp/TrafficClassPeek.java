package io.jrxe.engine.udp;

import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.Platform;
import io.netty.channel.unix.Socket;
import java.io.IOException;

/**
 * Reads the traffic class of a socket's next datagram, which holds its ECN mark. Linux tells it in a control message, and
 * neither the JDK nor Netty passes that on. The layouts are those of x86-64 and AArch64, as Netty's library is.
 */
final class TrafficClassPeek {
    static final int NOTHING_WAITS = -1;

    private static final int SOL_IP = 0;
    private static final int SOL_IPV6 = 41;
    private static final int IP_RECVTOS = 13;
    private static final int IPV6_RECVTCLASS = 66;
    private static final int MSG_PEEK = 2;

    // Offsets in struct msghdr and struct cmsghdr.
    private static final int MSG_CONTROL = 32;
    private static final int MSG_CONTROLLEN = 40;
    private static final int MSGHDR_BYTES = 56;
    private static final int CMSG_LEVEL = 8;
    private static final int CMSG_DATA = 16;

    /** Each control message that the socket has asked for holds an int or less, and so takes this much room. */
    private static final int CMSG_SPACE = 24;

    private final Memory header = new Memory(MSGHDR_BYTES);
    private final Memory control = new Memory(2 * CMSG_SPACE); // a batch's segment length, and the traffic class
    private final Function recvmsg = Function.getFunction(Platform.C_LIBRARY_NAME, "recvmsg");
    private final Object[] arguments;
    private final int level;

    TrafficClassPeek(Socket socket, boolean ipv4) throws IOException {
        level = ipv4 ? SOL_IP : SOL_IPV6;
        socket.setIntOpt(level, ipv4 ? IP_RECVTOS : IPV6_RECVTCLASS, 1);
        header.clear();
        header.setPointer(MSG_CONTROL, control);
        arguments = new Object[] {socket.intValue(), header, MSG_PEEK};
    }

    /** The datagram stays in the socket. Linux makes a batch only of datagrams that have the same traffic class. */
    int next() {
        header.setLong(MSG_CONTROLLEN, control.size());
        if (recvmsg.invokeLong(arguments) < 0) {
            return NOTHING_WAITS;
        }
        for (long at = 0; at < header.getLong(MSG_CONTROLLEN); at += CMSG_SPACE) {
            if (control.getInt(at + CMSG_LEVEL) == level) {
                return Byte.toUnsignedInt(control.getByte(at + CMSG_DATA));
            }
        }
        return 0;
    }
}
