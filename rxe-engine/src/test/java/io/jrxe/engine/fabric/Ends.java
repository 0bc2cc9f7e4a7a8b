package io.jrxe.engine.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.Fabric;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.UdpFabric;
import io.jrxe.engine.UdpOptions;
import io.jrxe.engine.Warning;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionChannel;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.WorkCompletion;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;

/** Two devices on one kind of fabric, each with a QP and a region. */
final class Ends implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    /** A timeout of 17 s, so that a busy machine causes no resend. */
    static final QpChange PATIENT = QpChange.settings().timeout(22);

    enum Kind {
        VIRTUAL_TIME,
        WALL_CLOCK,
        UDP,
        UDP_WITHOUT_OFFLOAD,
        UDP_PORTABLE
    }

    static final class End {
        final RxeDevice device;
        final ProtectionDomain pd;
        final CompletionChannel channel;
        final CompletionQueue cq;
        final QueuePair qp;
        final ByteBuffer bytes;
        final MemoryRegion region;

        End(RxeDevice device, int size) {
            this.device = device;
            pd = device.allocPd();
            channel = device.createCompletionChannel();
            cq = device.createCq(65_536, channel);
            qp = newQp();
            bytes = ByteBuffer.allocate(size);
            region = pd.regMr(bytes, Access.all());
        }

        QueuePair newQp() {
            return pd.createQp(QpInit.rc(cq).maxSendWr(128).maxRecvWr(128).signalAll());
        }

        WorkCompletion next() {
            return cq.await(PATIENCE).orThrow();
        }
    }

    final List<Fabric> fabrics = new ArrayList<>();
    final List<Warning> warnings = Collections.synchronizedList(new ArrayList<>());
    final End a;
    final End b;

    Ends(Kind kind, int size) {
        this(kind, size, UdpOptions.defaults());
    }

    Ends(Kind kind, int size, UdpOptions udp) {
        DeviceOptions options = DeviceOptions.defaults().onWarning(warnings::add);
        if (kind == Kind.VIRTUAL_TIME || kind == Kind.WALL_CLOCK) {
            InProcessFabric fabric =
                    kind == Kind.VIRTUAL_TIME ? InProcessFabric.virtualTime() : InProcessFabric.wallClock();
            fabrics.add(fabric);
            a = new End(fabric.openDevice(options), size);
            b = new End(fabric.openDevice(options), size);
        } else {
            UdpOptions chosen = kind == Kind.UDP ? udp : kind == Kind.UDP_PORTABLE ? udp.portable() : udp.noOffload();
            a = new End(bind(options, chosen), size);
            b = new End(bind(options, chosen), size);
        }
        new SplittableRandom(1).nextBytes(a.bytes.array());
    }

    static void connect(QueuePair one, QueuePair other, QpChange settings) {
        one.connect(other.endpoint(), settings);
        other.connect(one.endpoint(), settings);
    }

    Ends connect(QpChange settings) {
        connect(a.qp, b.qp, settings);
        return this;
    }

    @Override
    public void close() {
        fabrics.forEach(Fabric::close);
        assertThat(warnings).isEmpty();
    }

    private RxeDevice bind(DeviceOptions options, UdpOptions udp) {
        UdpFabric fabric = UdpFabric.bind(ANY_PORT, options, udp);
        fabrics.add(fabric);
        return fabric.device();
    }
}
