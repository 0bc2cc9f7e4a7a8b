package io.jrxe.junit;

import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.fault.InjectedFault;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionCursor;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttribute;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpEndpoint;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.VerbsException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.opentest4j.AssertionFailedError;

/**
 * A device with what one end of a connection needs: a protection domain, a completion queue, an RC QP that holds 128 work
 * requests each way, and 64 KiB of zeroed memory that peers may write, read and use for atomics. The extension closes these.
 *
 * <p>Assertions that wait do so for 10 s of the fabric's time, unless they are told otherwise.
 */
public final class Host {
    private static final int MEMORY_BYTES = 65_536;
    private static final int QUEUE_DEPTH = 128;

    /** With room for a test's own QPs. */
    private static final int CQ_CAPACITY = 4096;

    /** What a crash takes away. */
    private record Parts(
            RxeDevice device,
            ProtectionDomain pd,
            CompletionQueue cq,
            ByteBuffer memory,
            MemoryRegion region,
            QueuePair qp) {}

    private final TestFabric fabric;
    private final Map<Host, QueuePair> connections = Collections.synchronizedMap(new LinkedHashMap<>());
    private final List<InjectedFault> deviceFaults = Collections.synchronizedList(new ArrayList<>());
    private volatile Parts parts;

    Host(TestFabric fabric, RxeDevice device) {
        this.fabric = fabric;
        this.parts = partsOn(device);
    }

    public RxeDevice device() {
        return parts.device;
    }

    public ProtectionDomain pd() {
        return parts.pd;
    }

    public CompletionQueue cq() {
        return parts.cq;
    }

    public QueuePair qp() {
        return parts.qp;
    }

    public MemoryRegion region() {
        return parts.region;
    }

    /** The bytes of {@link #region}, big-endian. */
    public ByteBuffer memory() {
        return parts.memory.duplicate();
    }

    /** A part of the memory, for this host's work requests. */
    public Sge sge(long offset, long length) {
        return region().sge(offset, length);
    }

    /** A place in the memory, for the peer's work requests. */
    public RemoteAddress remote(long offset) {
        return region().remote().plus(offset);
    }

    /** Stores text as UTF-8, and gives the entry that covers it. */
    public Sge put(int offset, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        parts.memory.put(offset, bytes);
        return sge(offset, bytes.length);
    }

    /** A part of the memory, read as UTF-8. */
    public String text(int offset, int length) {
        return StandardCharsets.UTF_8.decode(parts.memory.slice(offset, length)).toString();
    }

    /** Resets this QP and the peer's, and connects them with the everyday settings of {@link QueuePair#connect}. */
    public void connect(Host peer) {
        connect(peer, QpChange.settings());
    }

    /** The same, with other settings at both ends. */
    public void connect(Host peer, QpChange settings) {
        connect(peer, settings, settings);
    }

    public void connect(Host peer, QpChange own, QpChange peers) {
        qp().modify(QpChange.to(QpState.RESET));
        peer.qp().modify(QpChange.to(QpState.RESET));
        join(qp(), own, peer.qp(), peers);
        remember(peer, qp());
        peer.remember(this, peer.qp());
    }

    /**
     * Gives this host and the peer one more QP each, connects them, and returns this host's. They use the hosts' completion
     * queues, and take the place of an earlier such pair between the two. The extension closes them.
     */
    public QueuePair openConnection(Host peer) {
        return openConnection(peer, QpChange.settings());
    }

    public QueuePair openConnection(Host peer, QpChange settings) {
        if (peer.equals(this)) {
            throw new IllegalArgumentException(this + " cannot be its own peer");
        }
        QueuePair own = newQpFor(peer);
        join(own, settings, peer.newQpFor(this), settings);
        return own;
    }

    /** This host's end of its latest connection to the peer, whatever has become of the other end since. */
    public QueuePair qpTo(Host peer) {
        QueuePair qp = connections.get(peer);
        if (qp == null) {
            throw new IllegalStateException(this + " has no connection to " + peer + "; call openConnection");
        }
        return qp;
    }

    /** See {@link TestFabric#crash}. Until it restarts, calls on this host's objects fail. */
    public void crash() {
        fabric.crash(toString());
    }

    /** Starts again after a crash, with zeroed memory, a QP in RESET and no connections. */
    public void restart() {
        fabric.restart(toString());
    }

    /** Posts the requests as signaled. */
    public void post(SendWr... requests) {
        qp().postSend(Stream.of(requests).map(SendWr::signaled).toList());
    }

    /** The same on the connection to this peer. */
    public void post(Host peer, SendWr... requests) {
        qpTo(peer).postSend(Stream.of(requests).map(SendWr::signaled).toList());
    }

    public void postRecv(long wrId, Sge... scatter) {
        qp().postRecv(RecvWr.of(wrId, scatter));
    }

    /** Starts a fault on this device. A packet rule sees what the device sends, unless it says {@code dir=in}. */
    public InjectedFault inject(FaultRule rule) {
        InjectedFault fault = device().inject(rule);
        if (!rule.actsOnPackets()) {
            deviceFaults.add(fault);
        }
        return fault;
    }

    public InjectedFault inject(String rule) {
        return inject(FaultRule.parse(rule));
    }

    /** Waits for the next completion and takes it. If none comes, the failure says what the QP is waiting for. */
    public CompletionAssert assertCompletion() {
        return assertCompletion(TestFabric.PATIENCE);
    }

    public CompletionAssert assertCompletion(Duration within) {
        try {
            return CompletionAssert.of(cq().await(within));
        } catch (VerbsException e) {
            throw new AssertionFailedError(this + ": " + e.getMessage(), e);
        }
    }

    /** Lets this much of the fabric's time pass, and fails if there is a completion. */
    public void assertNoCompletion(Duration within) {
        CompletionCursor cursor = cq().cursor();
        if (cursor.next(within)) {
            throw new AssertionFailedError(this + ": expected no completion, but got " + cursor);
        }
    }

    /** Waits for the next asynchronous event and takes it. It must be of this type. */
    public AsyncEvent assertEvent(AsyncEvent.Type type) {
        Optional<AsyncEvent> event = device().getAsyncEvent(TestFabric.PATIENCE);
        if (event.isEmpty() || event.get().type() != type) {
            throw new AssertionFailedError(this + ": expected the event " + type + ", but got "
                    + event.map(AsyncEvent::toString).orElse("none"));
        }
        return event.get();
    }

    /** The packets that this host has sent so far, lost or not. No time passes. */
    public PacketsAssert assertSent() {
        return fabric.assertPackets().from(device());
    }

    @Override
    public String toString() {
        return device().name();
    }

    /** Leaves only what the test made, and what that depends on. Returns false if a fault rule is in the way. */
    boolean closeOwnObjects() {
        List.copyOf(deviceFaults).forEach(InjectedFault::close);
        List<Runnable> steps = new ArrayList<>();
        connections.values().forEach(qp -> steps.add(qp::close));
        steps.addAll(List.of(qp()::close, () -> fabric.log.ignoreDuring(region()::close), cq()::close, pd()::close));
        for (Runnable step : steps) {
            try {
                step.run();
            } catch (VerbsException e) {
                if (e.errno() != Errno.EBUSY) {
                    return false;
                }
            }
        }
        return true;
    }

    void startOn(RxeDevice device) {
        connections.clear();
        deviceFaults.clear();
        parts = partsOn(device);
    }

    boolean knows(Host peer) {
        return connections.containsKey(peer);
    }

    boolean isAlone() {
        return connections.isEmpty();
    }

    private QueuePair newQpFor(Host peer) {
        int needed = atMost(device(), CQ_CAPACITY + 2 * QUEUE_DEPTH * connections.size(), Limit.MAX_CQE);
        if (cq().capacity() < needed) {
            cq().resize(needed);
        }
        QueuePair qp = newQp(device(), pd(), cq());
        remember(peer, qp);
        return qp;
    }

    private void remember(Host peer, QueuePair qp) {
        connections.values().remove(qp);
        QueuePair earlier = connections.put(peer, qp);
        if (earlier != null && !earlier.equals(qp())) {
            earlier.close();
        }
    }

    /** On a device with lowered limits, everything is as large as it can be. */
    private static Parts partsOn(RxeDevice device) {
        ProtectionDomain pd = device.allocPd();
        CompletionQueue cq = device.createCq(atMost(device, CQ_CAPACITY, Limit.MAX_CQE));
        ByteBuffer memory = ByteBuffer.allocate(atMost(device, MEMORY_BYTES, Limit.MAX_MR_SIZE));
        return new Parts(device, pd, cq, memory, pd.regMr(memory, Access.all()), newQp(device, pd, cq));
    }

    private static QueuePair newQp(RxeDevice device, ProtectionDomain pd, CompletionQueue cq) {
        int depth = Math.min(atMost(device, QUEUE_DEPTH, Limit.MAX_QP_WR), cq.capacity() / 2);
        return pd.createQp(QpInit.rc(cq)
                .maxSendWr(depth)
                .maxRecvWr(depth)
                .maxSendSge(atMost(device, 4, Limit.MAX_SGE))
                .maxRecvSge(atMost(device, 4, Limit.MAX_SGE))
                .maxInlineData(atMost(device, 64, Limit.MAX_INLINE_DATA)));
    }

    private static void join(QueuePair qp, QpChange own, QueuePair peer, QpChange peers) {
        QpEndpoint ownEnd = endpoint(qp, own);
        qp.connect(endpoint(peer, peers), own);
        peer.connect(ownEnd, peers);
    }

    /** With the first PSN that the settings choose, so that the peer expects it. */
    private static QpEndpoint endpoint(QueuePair qp, QpChange settings) {
        QpEndpoint drawn = qp.endpoint();
        int psn = settings.get(QpAttribute.SQ_PSN).orElse(drawn.psn());
        return new QpEndpoint(drawn.address(), drawn.qpNumber(), psn, drawn.mtu());
    }

    private static int atMost(RxeDevice device, int wanted, Limit limit) {
        return (int) Math.min(wanted, device.queryDevice().limit(limit));
    }
}
