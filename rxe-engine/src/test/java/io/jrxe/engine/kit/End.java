package io.jrxe.engine.kit;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.Warning;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.engine.trace.TraceListener;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpEndpoint;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WorkCompletion;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * A device with one QP, one completion queue and one region of random bytes. Its work requests are signaled, and use
 * the same offset at both ends. Nothing here lets virtual time pass.
 */
public final class End {
    public static final int MEMORY_BYTES = 128 * 1024;

    public final RxeDevice device;
    public final ProtectionDomain pd;
    public final CompletionQueue cq;
    public final ByteBuffer memory = ByteBuffer.allocate(MEMORY_BYTES);
    public final MemoryRegion region;
    public final List<Warning> warnings = new ArrayList<>();
    public final List<TraceEvent> trace = new ArrayList<>();
    public final PacketLog sent;
    public final QueuePair qp;

    private final int firstPsn;
    private final byte[] original;
    private final TraceListener listener = this::record;
    private RemoteAddress remote = new RemoteAddress(0, 0);
    private int unpolled;

    public End(InProcessFabric fabric, Setup setup) {
        firstPsn = setup.firstPsn();
        sent = new PacketLog(firstPsn);
        device = fabric.openDevice(setup.device().onWarning(warnings::add), setup.link());
        device.addListener(listener);
        pd = device.allocPd();
        cq = device.createCq(setup.cqCapacity());
        qp = pd.createQp(setup.queues().apply(QpInit.rc(cq).maxSendWr(512).maxRecvWr(512)));
        new SplittableRandom(device.name().hashCode()).nextBytes(memory.array());
        original = memory.array().clone();
        region = pd.regMr(memory, Access.all());
    }

    /** Goes to RTS with path MTU 1024 and the everyday settings, unless others are given. */
    public void connect(AddressVector address, int qpNumber, RemoteAddress peerMemory, QpChange settings) {
        remote = peerMemory;
        qp.connect(new QpEndpoint(address, qpNumber, firstPsn, Mtu.MTU_1024), settings.sqPsn(firstPsn));
    }

    public SendWr send(long wrId, int length) {
        return SendWr.send(wrId, region.sge(0, length)).signaled();
    }

    public SendWr write(long wrId, int length) {
        return write(wrId, 0, length);
    }

    public SendWr write(long wrId, int offset, int length) {
        return SendWr.write(wrId, remote.plus(offset), region.sge(offset, length))
                .signaled();
    }

    public SendWr read(long wrId, int length) {
        return read(wrId, 0, length);
    }

    public SendWr read(long wrId, int offset, int length) {
        return SendWr.read(wrId, remote.plus(offset), region.sge(offset, length))
                .signaled();
    }

    /** Adds to the peer's first word. The result goes to word number {@code wrId}. */
    public SendWr fetchAdd(long wrId, long add) {
        return SendWr.fetchAdd(wrId, remote, add, region.sge(8 * wrId, 8)).signaled();
    }

    public void post(SendWr... requests) {
        qp.postSend(List.of(requests));
    }

    /** Posts receives, all at the start of the region, with consecutive ids. */
    public void postReceives(long firstWrId, int count, int length) {
        for (int i = 0; i < count; i++) {
            qp.postRecv(RecvWr.of(firstWrId + i, region.sge(0, length)));
        }
    }

    /** Empties the completion queue. */
    public List<WorkCompletion> completions() {
        List<WorkCompletion> all = new ArrayList<>();
        // Polling an empty queue would move the clock.
        for (; unpolled > 0; unpolled--) {
            all.add(cq.poll().orElseThrow());
        }
        return all;
    }

    /** The same, as lines such as "1 SUCCESS". */
    public List<String> outcomes() {
        return completions().stream()
                .map(done -> done.wrId() + " " + done.status())
                .toList();
    }

    public List<AsyncEvent.Type> events() {
        return Stream.generate(() -> device.getAsyncEvent(Duration.ZERO))
                .takeWhile(Optional::isPresent)
                .map(event -> event.orElseThrow().type())
                .toList();
    }

    public long counter(Counter counter) {
        return device.counter(counter);
    }

    /** The drop counters that are not zero, except for packets to a {@link RawPeer}, which has no device. */
    public Map<Counter, Long> drops() {
        Map<Counter, Long> drops = new EnumMap<>(device.counters());
        drops.entrySet()
                .removeIf(e -> !e.getKey().isDrop() || e.getKey() == Counter.DROP_NO_ROUTE || e.getValue() == 0);
        return drops;
    }

    public <T extends TraceEvent> List<T> traced(Class<T> type) {
        return trace.stream().filter(type::isInstance).map(type::cast).toList();
    }

    public byte[] bytes(int offset, int length) {
        return Arrays.copyOfRange(memory.array(), offset, offset + length);
    }

    /** Whether the memory from this offset on is as it was at the start. */
    public boolean isUntouchedFrom(int offset) {
        return Arrays.equals(memory.array(), offset, MEMORY_BYTES, original, offset, MEMORY_BYTES);
    }

    /** For long runs. The packet log and {@link #completions} see nothing more. */
    public void stopTracing() {
        device.removeListener(listener);
    }

    private void record(TraceEvent event) {
        trace.add(event);
        if (event instanceof TraceEvent.PacketSent packet) {
            sent.add(packet);
        } else if (event instanceof TraceEvent.Completed) {
            unpolled++;
        }
    }
}
