package io.jrxe.cli.perf;

import io.jrxe.cli.device.Completions;
import io.jrxe.cli.device.PeerAddresses;
import io.jrxe.cli.device.TestData;
import io.jrxe.cli.support.CommandException;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpEndpoint;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.WorkCompletion;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One end's memory and QPs. Both ends have the same test data, so either can check what it was sent. */
final class PerfEndpoint {
    private static final int READ_DEPTH = 64;

    final TestPlan plan;
    final Device device;
    final Completions completions;
    final List<QueuePair> qps;

    private final ByteBuffer source;
    private final ByteBuffer slots;
    private final MemoryRegion sourceRegion;
    private final MemoryRegion slotRegion;
    private final Mtu mtu;

    PerfEndpoint(TestPlan plan, Device device, @Nullable Mtu chosenMtu, Duration patience) {
        this.plan = plan;
        this.device = device;
        this.mtu = chosenMtu != null ? chosenMtu : device.queryPort().activeMtu();
        PeerAddresses.requireFits(mtu, device);
        source = TestData.fill(TestData.allocate(plan.sourceBytes()), 0);
        slots = TestData.allocate((long) plan.qps() * plan.slots() * plan.size());
        ProtectionDomain pd = device.allocPd();
        sourceRegion = pd.regMr(source, Access.REMOTE_READ);
        slotRegion = pd.regMr(slots, Access.LOCAL_WRITE, Access.REMOTE_WRITE);
        int sends = TestPlan.LISTS_IN_FLIGHT * plan.listLength();
        int receives = plan.test().sends() ? TestPlan.RECEIVE_LISTS * plan.listLength() : 0;
        completions = new Completions(device, plan.qps() * (sends + receives), false, patience);
        QpInit init = QpInit.rc(completions.queue())
                .maxSendWr(sends)
                .maxRecvWr(receives)
                .maxSendSge(1)
                .maxRecvSge(1)
                .maxInlineData(0);
        qps = Stream.generate(() -> pd.createQp(init)).limit(plan.qps()).toList();
        qps.forEach(qp -> qp.modify(QpChange.init(Access.REMOTE_WRITE, Access.REMOTE_READ)));
    }

    ConnectionInfo card() {
        AddressVector address = qps.get(0).endpoint().address();
        return new ConnectionInfo(
                address.gid(),
                address.udpPort(),
                mtu,
                depth(Limit.MAX_QP_RD_ATOM),
                sourceRegion.remote(),
                slotRegion.remote(),
                qps.stream()
                        .map(qp -> new ConnectionInfo.Qp(
                                qp.qpNumber(), qp.endpoint().psn()))
                        .toList());
    }

    /** Returns the path MTU: the smaller of what the two ends offer. */
    Mtu connect(AddressVector address, ConnectionInfo peer, QpChange retries) {
        Mtu path = mtu.min(peer.mtu());
        QpChange settings = retries.pathMtu(path)
                .maxDestRdAtomic(depth(Limit.MAX_QP_RD_ATOM))
                .maxRdAtomic(Math.min(peer.responderDepth(), depth(Limit.MAX_QP_INIT_RD_ATOM)));
        for (int i = 0; i < qps.size(); i++) {
            ConnectionInfo.Qp other = peer.qps().get(i);
            qps.get(i).connect(new QpEndpoint(address, other.number(), other.psn(), path), settings);
        }
        return path;
    }

    Sge message(long list, int place) {
        return sourceRegion.sge(plan.sourceOffset(list, place), plan.size());
    }

    Sge slot(int qp, int place) {
        return slotRegion.sge(plan.slotOffset(qp, place), plan.size());
    }

    /** Posts each QP's receives, and returns its list of them to post again. A receive's id is its QP's index. */
    List<List<RecvWr>> postReceives() {
        List<List<RecvWr>> lists = new ArrayList<>();
        for (int qp = 0; qp < qps.size(); qp++) {
            List<RecvWr> list = new ArrayList<>();
            for (int place = 0; place < plan.listLength(); place++) {
                list.add(RecvWr.of(qp, slot(qp, place)));
            }
            Collections.nCopies(TestPlan.RECEIVE_LISTS, list).forEach(qps.get(qp)::postRecv);
            lists.add(list);
        }
        return lists;
    }

    /** Fails the command unless the QP's slots hold the last messages of this list. */
    void checkSlots(int qp, long list) {
        for (int place = plan.listLength() - plan.slots(); place < plan.listLength(); place++) {
            TestData.requireEqual(
                    "a message",
                    source.slice(plan.sourceOffset(list, place), plan.size()),
                    slots.slice(plan.slotOffset(qp, place), plan.size()));
        }
    }

    void checkLength(WorkCompletion received) {
        if (received.byteLength() != plan.size()) {
            throw CommandException.failure("a message has " + received.byteLength() + " bytes, not " + plan.size());
        }
    }

    long retransmits() {
        return device.counter(Counter.RETRANSMITTED_PKTS);
    }

    private int depth(Limit limit) {
        return (int) Math.min(READ_DEPTH, device.queryDevice().limit(limit));
    }
}
