package io.jrxe.interop.rpc;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jrxe.examples.rpc.RpcServe;
import io.jrxe.examples.rpc.server.Program;
import io.jrxe.examples.rpc.wire.RpcCall;
import io.jrxe.examples.rpc.wire.RpcReply;
import io.jrxe.examples.rpc.wire.XdrReader;
import io.jrxe.examples.rpc.wire.XdrWriter;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;

/**
 * Just enough of NFS version 3 (RFC 1813) on the example server to make Linux's client use each kind of chunk. There is
 * one directory, and all its names stand for one file.
 */
public final class TinyNfsServer {
    static final int MOUNT_PORT = 20048;
    static final int NAMES = 1000;

    private static final int OK = 0;
    private static final int DIRECTORY = 1;
    private static final int FILE = 2;
    private static final int MAX_TRANSFER = 1 << 20;

    private final ByteBuffer content = ByteBuffer.allocate(4 * MAX_TRANSFER).limit(0);

    /** The arguments are the address for RoCE, and that for the MOUNT protocol's TCP. */
    public static void main(String[] args) throws IOException {
        RpcServe.serve(args[0], List.of(start(args[1], 0)));
    }

    /** Serves MOUNT from now on, and returns NFS itself. */
    static Program start(String mountAddress, int fileLength) throws IOException {
        ServerSocket mounts = new ServerSocket(MOUNT_PORT, 1, InetAddress.getByName(mountAddress));
        Thread mountDaemon = new Thread(() -> serveMounts(mounts));
        mountDaemon.setDaemon(true);
        mountDaemon.start();
        TinyNfsServer server = new TinyNfsServer();
        server.content.limit(fileLength);
        return server.program();
    }

    private Program program() {
        return new Program(
                100_003,
                3,
                Map.of(
                        1, (in, out) -> putAttributes(out.putInt(OK), handle(in)),
                        3, this::lookUp,
                        4, TinyNfsServer::access,
                        6, this::read,
                        7, this::write,
                        16, TinyNfsServer::readDirectory,
                        19, TinyNfsServer::fileSystemInfo,
                        20, TinyNfsServer::pathConfiguration));
    }

    private void lookUp(XdrReader in, XdrWriter out) {
        putAttributes(putHandle(out.putInt(OK), FILE).putBoolean(true), FILE);
        out.putBoolean(false);
    }

    private static void access(XdrReader in, XdrWriter out) {
        handle(in);
        okWithoutAttributes(out).putInt(in.getInt());
    }

    private void read(XdrReader in, XdrWriter out) {
        handle(in);
        int offset = (int) Math.min(in.getLong(), content.limit());
        int count = Math.min(in.getCount(MAX_TRANSFER), content.limit() - offset);
        // The attributes are optional, but without them Linux 6.12 shifts the first Write chunk's data by their length.
        putAttributes(out.putInt(OK).putBoolean(true), FILE);
        out.putInt(count).putBoolean(offset + count == content.limit());
        out.putBulk(content.slice(offset, count));
    }

    private void write(XdrReader in, XdrWriter out) {
        handle(in);
        int offset = (int) in.getLong();
        in.getLong(); // the count, and how stable the data must be
        ByteBuffer data = in.getBulk(MAX_TRANSFER);
        content.limit(Math.max(content.limit(), offset + data.remaining())).put(offset, data, 0, data.remaining());
        int fileSync = 2;
        putAttributes(out.putInt(OK).putBoolean(false).putBoolean(true), FILE);
        out.putInt(data.remaining()).putInt(fileSync).putLong(0);
    }

    private static void readDirectory(XdrReader in, XdrWriter out) {
        handle(in);
        long next = in.getLong();
        in.getLong(); // the verifier
        int entryLength = 32;
        long end = Math.min(NAMES, next + in.getCount(MAX_TRANSFER) / entryLength - 1);
        okWithoutAttributes(out).putLong(0);
        for (; next < end; next++) {
            out.putBoolean(true)
                    .putLong(FILE)
                    .putOpaque(US_ASCII.encode(name(next)))
                    .putLong(next + 1);
        }
        out.putBoolean(false).putBoolean(end == NAMES);
    }

    static String name(long index) {
        return "file" + (1000 + index);
    }

    private static void fileSystemInfo(XdrReader in, XdrWriter out) {
        okWithoutAttributes(out);
        out.putInt(MAX_TRANSFER).putInt(MAX_TRANSFER).putInt(4096); // the largest, best and unit size of a READ
        out.putInt(MAX_TRANSFER).putInt(MAX_TRANSFER).putInt(4096); // and of a WRITE
        out.putInt(32_768).putLong(4 * MAX_TRANSFER); // the best READDIR, and the largest file
        out.putInt(1).putInt(0).putInt(0); // the clock's step, and no properties
    }

    private static void pathConfiguration(XdrReader in, XdrWriter out) {
        okWithoutAttributes(out).putInt(NAMES).putInt(255); // the most links, and the longest name
        out.putBoolean(true).putBoolean(true).putBoolean(false).putBoolean(true);
    }

    private void putAttributes(XdrWriter out, int handle) {
        out.putInt(handle == FILE ? 1 : 2).putInt(0777).putInt(2).putInt(0).putInt(0); // type, mode, links and owners
        long size = handle == FILE ? content.limit() : 4096;
        out.putLong(size).putLong(size).putLong(0).putLong(1).putLong(handle); // used, device, file system and file id
        out.putLong(0).putLong(0).putLong(0); // the times
    }

    private static XdrWriter okWithoutAttributes(XdrWriter out) {
        return out.putInt(OK).putBoolean(false);
    }

    private static int handle(XdrReader in) {
        return in.getOpaque(Integer.BYTES).getInt();
    }

    private static XdrWriter putHandle(XdrWriter out, int handle) {
        return out.putInt(Integer.BYTES).putInt(handle);
    }

    /** MOUNT has no binding to RDMA. Its procedure 1 gives the directory's handle. */
    private static void serveMounts(ServerSocket mounts) {
        int lastFragment = 1 << 31;
        while (true) {
            try (Socket socket = mounts.accept()) {
                DataInputStream in = new DataInputStream(socket.getInputStream());
                DataOutputStream out = new DataOutputStream(socket.getOutputStream());
                while (true) {
                    RpcCall call =
                            RpcCall.read(new XdrReader(ByteBuffer.wrap(in.readNBytes(in.readInt() & ~lastFragment))));
                    XdrWriter reply = RpcReply.SUCCESS.write(call.xid());
                    if (call.procedure() == 1) {
                        putHandle(reply.putInt(OK), DIRECTORY).putInt(1).putInt(1); // one flavour: AUTH_SYS
                    }
                    byte[] bytes = reply.toBytes().array();
                    out.writeInt(lastFragment | bytes.length);
                    out.write(bytes);
                }
            } catch (EOFException clientHasLeft) {
                // The next mount has a connection of its own.
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
