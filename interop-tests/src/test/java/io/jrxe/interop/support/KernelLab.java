package io.jrxe.interop.support;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/**
 * A running {@code tools/dev/kernel-lab} with one guest, whose device is {@code rxe0}. The test's own JVM is outside the
 * lab's network, so whatever sends packets runs through {@link #host} or {@link #guest}.
 */
public final class KernelLab implements AutoCloseable {
    /** For TCP handshakes, which captures and drop rules then never see. */
    public static final String HOST_CONTROL_ADDRESS = "198.51.100.201";

    public static final String GUEST_CONTROL_ADDRESS = "198.51.100.211";

    /** Longer than the script's own limit, so that its message is the one shown. */
    private static final Duration BOOT_DEADLINE = Duration.ofMinutes(6);

    private final Path folder = Locations.projectRoot().resolve("tools/dev/kernel-lab");
    private final Command environment = Command.of("env", "LAB_NAME=jrxe-" + UUID.randomUUID(), "LAB_MTU=9000");
    private final Command script = environment.with(folder.resolve("kernel-lab"));
    private final Path exchange = Path.of(script.with("exchange").output().strip());

    /** The lab ends when this process's input does, and so also when the JVM is killed. */
    private final Running holder;

    private Running rcPeerServer;
    private int rcPeerPort;
    private Running jrxePeerProgram;

    KernelLab() {
        holder = script.with("hold").within(BOOT_DEADLINE).start();
        holder.awaitLine("guest\\(s\\) up");
    }

    /** A command in the guest. It gets no input, and its output may be buffered: see {@code stdbuf -oL}. */
    public Command guest(Object... words) {
        return script.with("guest").with(words);
    }

    /** A command on jrxe's side of the bridge, such as {@code host(Jrxe.command("serve"))}. */
    public Command host(Object... words) {
        return script.with("host").with(words);
    }

    /** A command outside the lab that calls the lab's script itself. */
    public Command beside(Object... words) {
        return environment.with(words);
    }

    /** A test class's {@code main} on jrxe's side of the bridge. */
    public Command hostJava(Class<?> main, Object... arguments) {
        return host(Tools.java(), "-ea", "-cp", System.getProperty("java.class.path"), main.getName())
                .with(arguments);
    }

    /** A folder that the guest and this side both write to, under the same path. It goes with the lab. */
    public Path exchange() {
        return exchange;
    }

    /** Copies a file to where the guest sees it. The checkout may be under /tmp, of which the guest has its own. */
    public Path share(Path file) {
        try {
            return Files.copy(file, exchange.resolve(file.getFileName()), REPLACE_EXISTING);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for a TCP server in the guest without connecting, as stock programs accept only once. */
    public void awaitGuestListener(int port) {
        guest("sh", "-c", "until ss -Hltn sport = :" + port + " | grep -q .; do sleep 0.1; done")
                .output();
    }

    /** Waits for a program in the guest to listen on this port of the RDMA CM. */
    public void awaitGuestCmListener(int port) {
        guest("sh", "-c", "until rdma resource show cm_id | grep -q 'LISTEN.*:" + port + "\\b'; do sleep 0.1; done")
                .output();
    }

    /** Records what the host side sends, even if a rule then drops it, and what it receives. */
    public LabCapture capture(Path file) {
        return new LabCapture(this, "lab0", file);
    }

    /** Records what the guest sends, even if a rule then drops it, and what it receives. */
    public LabCapture captureAtGuest(Path file) {
        return new LabCapture(this, "tap1", file);
    }

    /** Silently drops the RoCE packets that pass all these {@link DropRule} matches, which are tried in order. */
    public DropRule drop(DropRule.Direction direction, String... matches) {
        return new DropRule(this, direction, List.of(matches));
    }

    /** A new queue pair in the guest, steered from the test's own JVM. */
    public RcPeer rcPeer() {
        Running relay =
                host("busybox", "nc", GUEST_CONTROL_ADDRESS, rcPeerPort()).start();
        return new RcPeer(
                request -> {
                    relay.send(request);
                    return relay.awaitLine(".+").group();
                },
                relay::close);
    }

    /**
     * A jrxe queue pair that is steered in the same way: see {@link JrxePeer}. There is one at a time, and it holds UDP
     * port 4791 from {@code open} until it is closed.
     */
    public synchronized RcPeer jrxePeer() {
        if (jrxePeerProgram == null) {
            jrxePeerProgram = hostJava(JrxePeerProgram.class).start();
        }
        Running program = jrxePeerProgram;
        RcPeer.Exchange ask = request -> {
            program.send(request);
            return program.awaitLine("^(ok|error).*").group();
        };
        return new RcPeer(ask, () -> ask.apply("close"));
    }

    /** What a {@link #hostJava} program passes to {@link RcPeer#dial}. The first call starts the server. */
    public synchronized int rcPeerPort() {
        if (rcPeerServer == null) {
            rcPeerServer = guest(Tools.python(), share(folder.resolve("rc-peer.py")), GUEST_CONTROL_ADDRESS, 0)
                    .start();
            rcPeerPort = Integer.parseInt(
                    rcPeerServer.awaitLine("listening on port (\\d+)").group(1));
        }
        return rcPeerPort;
    }

    @Override
    public synchronized void close() {
        if (rcPeerServer != null) {
            rcPeerServer.close();
        }
        if (jrxePeerProgram != null) {
            jrxePeerProgram.close();
        }
        holder.awaitExit().assertSuccess();
    }
}
