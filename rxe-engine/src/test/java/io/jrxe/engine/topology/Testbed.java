package io.jrxe.engine.topology;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.Warning;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.QpAttribute;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WorkCompletion;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToLongFunction;

/** A topology in virtual time, with connections that write a pattern. */
final class Testbed implements AutoCloseable {
    static final int MESSAGE = 64 << 10;

    /** A WRITE MIDDLE of 4096 bytes: Ethernet 14, IPv4 20, UDP 8, BTH 12, ICRC 4 and FCS 4. */
    static final int FULL_FRAME = 4096 + 62;

    /** The preamble and the gap between frames. */
    static final int GAP = 20;

    @SuppressWarnings("ArrayRecordComponent") // it is never compared
    record Seen(long time, boolean sent, byte[] frame) {
        boolean isPause() {
            return ByteBuffer.wrap(frame).getShort(12) == (short) 0x8808;
        }
    }

    final InProcessFabric fabric;
    final SwitchedNetwork network;

    /** Of the devices that are opened from now on. */
    DeviceOptions options = DeviceOptions.defaults().ignore(Warning.Kind.values());

    private final Map<String, RxeDevice> devices = new HashMap<>();

    Testbed(Topology topology) {
        this(topology, InProcessFabric.virtualTime(1));
    }

    Testbed(Topology topology, InProcessFabric fabric) {
        this.fabric = fabric;
        network = fabric.build(topology);
    }

    RxeDevice device(String nic) {
        return devices.computeIfAbsent(nic, name -> fabric.openNic(name, options));
    }

    Writer connect(String from, String to) {
        return new Writer(device(from), device(to), 0);
    }

    Writer connect(String from, String to, int trafficClass) {
        return new Writer(device(from), device(to), trafficClass);
    }

    List<Seen> watch(String port) {
        List<Seen> seen = new ArrayList<>();
        network.tap(port, (time, sent, frame) -> seen.add(new Seen(time, sent, frame)));
        return seen;
    }

    long total(ToLongFunction<PortCounters> counter) {
        return network.ports().stream().mapToLong(counter).sum();
    }

    void runMicros(long micros) {
        fabric.advance(Duration.ofNanos(1000 * micros));
    }

    @Override
    public void close() {
        fabric.close();
    }

    static final class Writer {
        final ByteBuffer source = ByteBuffer.allocate(MESSAGE);
        final ByteBuffer target = ByteBuffer.allocate(MESSAGE);

        private final CompletionQueue cq;
        private final QueuePair qp;
        private final MemoryRegion local;
        private final MemoryRegion remote;

        private Writer(RxeDevice from, RxeDevice to, int trafficClass) {
            cq = from.createCq(1024);
            qp = from.allocPd().createQp(QpInit.rc(cq).maxSendWr(1024).signalAll());
            QueuePair peer = to.allocPd().createQp(QpInit.rc(to.createCq(1)));
            qp.connect(peer.endpoint(), way(to, trafficClass));
            peer.connect(qp.endpoint(), way(from, trafficClass));
            new Random(qp.qpNumber()).nextBytes(source.array());
            local = qp.pd().regMr(source);
            remote = peer.pd().regMr(target, Access.LOCAL_WRITE, Access.REMOTE_WRITE);
        }

        Writer write(int messages) {
            for (int i = 0; i < messages; i++) {
                writeBytes(MESSAGE);
            }
            return this;
        }

        Writer writeBytes(int length) {
            qp.postSend(SendWr.write(0, remote.remote(), local.sge(0, length)));
            return this;
        }

        WorkCompletion await() {
            return cq.await(Duration.ofSeconds(10));
        }

        /** How many writes have succeeded since the last call. No time passes. */
        int completed() {
            int count = 0;
            for (var cursor = cq.cursor(); cursor.next(Duration.ZERO); count++) {
                cursor.orThrow();
            }
            return count;
        }

        private static QpChange way(RxeDevice peer, int trafficClass) {
            return QpChange.settings()
                    .with(
                            QpAttribute.ADDRESS_VECTOR,
                            AddressVector.to(peer.gids().get(0)).trafficClass(trafficClass));
        }
    }
}
