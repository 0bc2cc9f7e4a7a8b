package io.jrxe.script.run;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.UdpFabric;
import io.jrxe.engine.UdpOptions;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.script.syntax.Bounds;
import io.jrxe.script.syntax.Form;
import io.jrxe.script.syntax.Statement;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.FragmentWord;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Service;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A UDP socket and the real clock, with somebody else's responder in the place of the node. */
final class ForeignNetwork implements ScriptNetwork {
    private final ForeignResponder responder;
    private final StepRecorder recorder;
    private final Side node;
    private final UdpFabric fabric;
    private final BlockingQueue<TraceEvent.PacketReceived> arrivals = new ArrayBlockingQueue<>(Bounds.STEPS);
    private @Nullable ResponderProcess process;
    private long start;

    private ForeignNetwork(ForeignResponder responder, Side node, StepRecorder recorder) {
        this.responder = responder;
        this.node = node;
        this.recorder = recorder;
        // The device has no QP, and so answers nothing. It lends the socket whose packets have a known ICRC.
        this.fabric = UdpFabric.bind(
                responder.local(),
                DeviceOptions.defaults(),
                UdpOptions.defaults().noOffload());
    }

    static ForeignNetwork open(ForeignResponder responder, Declarations declared, StepRecorder recorder) {
        Side node = declared.side(declared.program.all(Form.NODE).get(0).subject());
        ForeignNetwork network = new ForeignNetwork(responder, node, recorder);
        try {
            network.start(declared.other(node), declared.area(node.name));
            return network;
        } catch (IOException e) {
            network.close();
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    @Override
    public long now() {
        return fabric.now().toNanos() - start;
    }

    @Override
    public boolean step(long limitNanos) {
        try {
            TraceEvent.PacketReceived arrival = arrivals.poll(limitNanos, TimeUnit.NANOSECONDS);
            if (arrival == null) {
                return false;
            }
            Datagram packet = arrival.datagram();
            recorder.onEvent(new TraceEvent.PacketSent(
                    Math.max(0, arrival.timeNanos() - start), node.name, node.first().number, packet));
            if (!packet.isWellFormed() || !hasRightIcrc(packet)) {
                node.first().packets.removeLast();
                throw new Mismatch(
                        "packets with a right length and ICRC", "one without: " + PacketLine.of(packet, Service.RC));
            }
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new VerbsException(Errno.EINTR, "the wait was interrupted");
        }
    }

    /** Real time has passed in {@link #step} already. */
    @Override
    public void idle(long nanos) {}

    @Override
    public void deliver(Datagram datagram) {
        fabric.send(datagram);
    }

    @Override
    public long patience() {
        return responder.patience().toNanos();
    }

    @Override
    public long watch(long nanos) {
        return Math.max(nanos, responder.quiet().toNanos());
    }

    @Override
    public void close() {
        if (process != null) {
            process.close();
        }
        fabric.close();
    }

    private void start(Side peer, NamedMemory region) throws IOException {
        peer.address = IpAddress.of(fabric.localAddress().getAddress());
        peer.udpPort = fabric.localAddress().getPort();
        process = new ResponderProcess(
                Stream.concat(responder.command().stream(), flags(peer).map(String::valueOf))
                        .toList());
        node.address = IpAddress.of(responder.address().getAddress());
        node.udpPort =
                (int) process.field("udp_port", 0xFFFF, responder.address().getPort());
        node.first().number = (int) process.field("qpn", Psn.MASK, null);
        region.key = (int) process.field("rkey", 0xFFFF_FFFFL, null);
        region.address = process.field("addr", -1, null);
        int size = node.declaration.integer("size", Setup.DEFAULT_REGION_SIZE);
        if (process.field("length", -1, size) != size) {
            throw new IOException("the responder's ready line has another \"length\" than --size " + size);
        }
        start = fabric.now().toNanos();
        fabric.device().addListener(event -> {
            // A flood is cut off at the bound on steps anyway, so a full queue may lose packets.
            if (event instanceof TraceEvent.PacketReceived received
                    && received.datagram().flow().source().equals(node.address)) {
                boolean unused = arrivals.offer(received);
            }
        });
    }

    private Stream<Object> flags(Side peer) {
        Statement qp = node.declaration;
        return Stream.of(
                "--peer",
                peer.address,
                "--peer-port",
                peer.udpPort,
                "--peer-qpn",
                peer.first().number,
                "--rq-psn",
                qp.integer("rq_psn", peer.first().firstPsn),
                "--mtu",
                node.first().mtu(),
                "--size",
                qp.integer("size", Setup.DEFAULT_REGION_SIZE),
                "--max-dest-rd-atomic",
                qp.integer("ird", Transitions.DEFAULT_DEPTH),
                "--recv",
                qp.integer("recv", 0),
                "--recv-size",
                qp.integer("recv_size", WorkPoster.DEFAULT_RECEIVE_LENGTH),
                "--min-rnr-timer",
                qp.integer("min_rnr_timer", Transitions.DEFAULT_RNR_TIMER),
                "--json");
    }

    /** The device has worked out the IPv4 identification, if any explains the ICRC. */
    private static boolean hasRightIcrc(Datagram packet) {
        PacketView view = packet.view();
        int difference = packet.flow().isIpv4() ? FragmentWord.icrcDifference(packet.fragmentWord(), view.length()) : 0;
        return (new Icrc().of(packet.flow(), view) ^ difference) == view.icrc();
    }
}
