package io.jrxe.interop.rpc;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.UdpFabric;
import io.jrxe.engine.UdpOptions;
import io.jrxe.examples.rpc.server.Program;
import io.jrxe.examples.rpc.server.RepeatingServer;
import io.jrxe.examples.rpc.server.RpcServer;
import io.jrxe.examples.rpc.transport.Log;
import io.jrxe.examples.rpc.transport.Settings;
import io.jrxe.verbs.AddressVector;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** {@link TinyNfsServer} with a file of zeros and one fault. */
public final class FaultyNfsServer {
    enum Fault {
        TWO_CREDITS,
        READS_TOO_MUCH,
        ANSWERS_TWICE,
        /** Until a file appears. */
        HOLDS_READDIR
    }

    private static final int READ = 6;
    private static final int READDIR = 16;
    private static final long NAP_NANOS = 1_000_000;

    private FaultyNfsServer() {}

    /** The arguments are those of {@link TinyNfsServer}, the fault, and the file that it may wait for. */
    public static void main(String[] args) throws IOException {
        Fault fault = Fault.valueOf(args[2]);
        Program nfs = spoil(TinyNfsServer.start(args[1], 1 << 20), fault, Path.of(args[3]));
        Settings settings = fault == Fault.TWO_CREDITS ? new Settings(2, Settings.SERVER.offer()) : Settings.SERVER;
        Log log = Log.printingTo(System.out);
        // Linux remembers the QPs of the last test's server, and would reject one with the same number as stale.
        DeviceOptions options = DeviceOptions.defaults()
                .firstQpNumber(0x100 * (int) (1 + ProcessHandle.current().pid() % 0xFF00));
        try (UdpFabric fabric = UdpFabric.bind(
                new InetSocketAddress(args[0], AddressVector.ROCE_PORT), options, UdpOptions.defaults())) {
            BooleanSupplier poll = fault == Fault.ANSWERS_TWICE
                    ? new RepeatingServer(fabric.device(), nfs, log)::poll
                    : new RpcServer(fabric.device(), settings, List.of(nfs), fabric::now, log)::poll;
            log.event("listening");
            while (true) {
                if (!poll.getAsBoolean()) {
                    LockSupport.parkNanos(NAP_NANOS);
                }
            }
        }
    }

    private static Program spoil(Program nfs, Fault fault, Path release) {
        Map<Integer, Program.Procedure> procedures = new HashMap<>(nfs.procedures());
        if (fault == Fault.READS_TOO_MUCH) {
            procedures.put(READ, (in, out) -> out.putBulk(ByteBuffer.allocate(1 << 16)));
        } else if (fault == Fault.HOLDS_READDIR) {
            Program.Procedure proper = procedures.get(READDIR);
            procedures.put(READDIR, (in, out) -> {
                System.out.println("holding READDIR");
                while (!Files.exists(release)) {
                    LockSupport.parkNanos(NAP_NANOS);
                }
                proper.run(in, out);
            });
        }
        return new Program(nfs.number(), nfs.version(), procedures);
    }
}
