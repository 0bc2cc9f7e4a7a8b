package io.jrxe.engine.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.Warning;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Datagram;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Two devices in virtual time, each with a QP and a region of 4 KiB, and a record of what they say and send. */
public final class Bench implements AutoCloseable {
    public static final Duration PATIENCE = Duration.ofSeconds(10);

    /** Packets of 256 B, numbered from 100 in both directions. */
    public static final QpChange SMALL =
            QpChange.settings().pathMtu(Mtu.MTU_256).sqPsn(100).rqPsn(100);

    public static final class End {
        public final RxeDevice device;
        public final ProtectionDomain pd;
        public final CompletionQueue cq;
        public final QueuePair qp;
        public final ByteBuffer bytes = ByteBuffer.allocate(4096);
        public final MemoryRegion region;

        End(RxeDevice device) {
            this.device = device;
            pd = device.allocPd();
            cq = device.createCq(256);
            region = pd.regMr(bytes, Access.all());
            qp = pd.createQp(QpInit.rc(cq));
        }

        public WorkCompletion next() {
            return cq.await(PATIENCE);
        }

        public AsyncEvent event() {
            return device.getAsyncEvent(PATIENCE).orElseThrow();
        }
    }

    public final InProcessFabric fabric;
    public final List<Warning> warnings = new ArrayList<>();
    public final List<TraceEvent> events = new ArrayList<>();

    /** rxe0 at 10.0.0.1 with QP 17. */
    public final End a;

    /** rxe1 at 10.0.0.2 with QP 117. Each region is at 0x10000 and has the key 0x2a07. */
    public final End b;

    public Bench() {
        this(0, DeviceOptions.defaults());
    }

    public Bench(long seed, DeviceOptions options) {
        fabric = InProcessFabric.virtualTime(seed);
        fabric.addListener(events::add);
        a = new End(fabric.openDevice(options.firstKey(0x2a07).onWarning(warnings::add)));
        b = new End(fabric.openDevice(options.firstKey(0x2a07).onWarning(warnings::add)));
    }

    public static void assertRefused(Errno errno, String message, Runnable call) {
        assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        VerbsException.class, e -> assertThat(e.errno()).isEqualTo(errno))
                .hasMessageContaining(message);
    }

    public Bench connect() {
        return connect(SMALL, SMALL);
    }

    public Bench connect(QpChange forA, QpChange forB) {
        a.qp.connect(b.qp.endpoint(), forA);
        b.qp.connect(a.qp.endpoint(), forB);
        return this;
    }

    /** Posts a WRITE from a to b. */
    public void postWrite(int length) {
        a.qp.postSend(
                SendWr.write(1, b.region.remote(), a.region.sge(0, length)).signaled());
    }

    public WorkCompletion write(int length) {
        postWrite(length);
        return a.next();
    }

    public WorkCompletion run(SendWr request) {
        a.qp.postSend(request.signaled());
        return a.next();
    }

    public <T> Stream<T> events(Class<T> type) {
        return events.stream().filter(type::isInstance).map(type::cast);
    }

    public List<Datagram> receivedBy(End end) {
        return events(TraceEvent.PacketReceived.class)
                .filter(event -> event.device().equals(end.device.name()))
                .map(TraceEvent.PacketReceived::datagram)
                .toList();
    }

    public List<Integer> psnsReceivedBy(End end) {
        return receivedBy(end).stream().map(packet -> packet.view().bth().psn()).toList();
    }

    @Override
    public void close() {
        fabric.close();
    }
}
