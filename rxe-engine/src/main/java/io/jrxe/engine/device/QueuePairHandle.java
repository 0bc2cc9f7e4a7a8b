package io.jrxe.engine.device;

import io.jrxe.engine.core.queue.ReceiveRing;
import io.jrxe.engine.core.queue.SendWqe;
import io.jrxe.engine.core.transport.Adapter;
import io.jrxe.engine.core.transport.AdapterSettings;
import io.jrxe.engine.core.transport.Diagnosis;
import io.jrxe.engine.core.transport.QueuePairContext;
import io.jrxe.engine.core.transport.StateTable;
import io.jrxe.engine.fault.VerbsCall;
import io.jrxe.engine.misuse.ConnectionCheck;
import io.jrxe.engine.misuse.PostingCheck;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttribute;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpCapabilities;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpEndpoint;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.ResponderResources;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WindowBinding;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.Psn;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

final class QueuePairHandle extends Handle implements QueuePair, QueuePairContext.Owner {
    private final ProtectionDomainHandle pd;
    private final QpCapabilities capabilities;
    private final boolean signalsAll;
    private final CompletionQueueHandle sendCq;
    private final CompletionQueueHandle receiveCq;
    private final @Nullable SharedReceiveQueueHandle srq;
    private final ReceiveRing receives;
    private final QueuePairContext qp;
    private final PostRules rules;
    private final PostingCheck postingCheck;
    private int firstPsn;

    QueuePairHandle(
            ProtectionDomainHandle pd,
            QpInit init,
            CompletionQueueHandle sendCq,
            CompletionQueueHandle receiveCq,
            @Nullable SharedReceiveQueueHandle srq) {
        super(pd.device);
        this.pd = pd;
        this.capabilities = init.capabilities();
        this.signalsAll = init.signalsAll();
        this.sendCq = sendCq;
        this.receiveCq = receiveCq;
        this.srq = srq;
        this.receives = new ReceiveRing(capabilities.maxRecvWr());
        this.qp = device.adapter.createQueuePair(new QueuePairContext.Parts(
                init.type(),
                pd.domain,
                capabilities.maxSendWr(),
                srq != null ? srq : receives,
                sendCq,
                receiveCq,
                this));
        this.rules = new PostRules(qp, capabilities, pd);
        this.postingCheck = new PostingCheck(qp, signalsAll, device.warnings);
        this.firstPsn = device.random.nextInt(Psn.MASK + 1);
        if (srq != null) {
            srq.users++;
        }
        pd.users++;
        pd.queuePairs.add(this);
        sendCq.attachWorkQueue(capabilities.maxSendWr());
        receiveCq.attachWorkQueue(capabilities.maxRecvWr());
    }

    @Override
    public int qpNumber() {
        return qp.number();
    }

    @Override
    public QpType type() {
        return qp.type();
    }

    @Override
    public ProtectionDomain pd() {
        return pd;
    }

    @Override
    public QpState state() {
        return inspect(qp::state);
    }

    @Override
    public QpAttributes query() {
        return driver.read(() -> {
            begin(VerbsCall.QUERY_QP);
            return QpSnapshot.of(qp, capabilities);
        });
    }

    @Override
    public ResponderResources responderResources() {
        return inspect(qp::responderResources);
    }

    @Override
    public QpEndpoint endpoint() {
        AdapterSettings port = device.adapter.settings;
        return inspect(() -> new QpEndpoint(
                AddressVector.to(device.gids().get(0)).udpPort(port.udpPort()),
                qp.number(),
                firstPsn,
                port.activeMtu()));
    }

    @Override
    public void connect(QpEndpoint peer, QpChange settings) {
        driver.run(() -> {
            begin(VerbsCall.MODIFY_QP);
            applyAll(Connector.steps(device.adapter, qp, firstPsn, peer, settings));
        });
    }

    @Override
    public void activate(int qkey) {
        driver.run(() -> {
            begin(VerbsCall.MODIFY_QP);
            startDatagrams(qkey);
        });
    }

    @Override
    public void modify(QpChange change) {
        driver.run(() -> {
            begin(VerbsCall.MODIFY_QP);
            apply(change);
        });
    }

    @Override
    public void postSend(SendWr request) {
        driver.enter();
        try {
            beginPost(VerbsCall.POST_SEND);
            post(request, MemoryWindow.Type.TYPE_2);
        } finally {
            driver.leave();
        }
    }

    @Override
    public void postSend(List<SendWr> requests) {
        driver.enter();
        try {
            beginPost(VerbsCall.POST_SEND);
            rules.checkSendQueue(requests.size());
            for (SendWr request : requests) {
                rules.check(request, MemoryWindow.Type.TYPE_2);
            }
            for (SendWr request : requests) {
                postingCheck.beforePost(request);
            }
            for (SendWr request : requests) {
                enqueue(request);
            }
            ringSendDoorbell();
        } finally {
            driver.leave();
        }
    }

    @Override
    public void postRecv(RecvWr request) {
        driver.enter();
        try {
            beginPost(VerbsCall.POST_RECV);
            rules.checkReceiveQueue(receives.available(), 1);
            rules.check(request);
            receives.post(request);
            flushLateReceives();
        } finally {
            driver.leave();
        }
    }

    @Override
    public void postRecv(List<RecvWr> requests) {
        driver.enter();
        try {
            beginPost(VerbsCall.POST_RECV);
            rules.checkReceiveQueue(receives.available(), requests.size());
            for (RecvWr request : requests) {
                rules.check(request);
            }
            for (RecvWr request : requests) {
                receives.post(request);
            }
            flushLateReceives();
        } finally {
            driver.leave();
        }
    }

    @Override
    public RemoteAddress bindMw(long wrId, MemoryWindow window, WindowBinding binding) {
        return driver.call(() -> {
            begin(VerbsCall.BIND_MW);
            MemoryWindowHandle handle = device.own(window, MemoryWindowHandle.class, "the window");
            int tag = (handle.postedTag + 1) & 0xFF;
            post(SendWr.bindMw(wrId, window, tag, binding).signaled(), MemoryWindow.Type.TYPE_1);
            handle.postedTag = tag;
            return new RemoteAddress(binding.address(), window.rkey(tag));
        });
    }

    @Override
    public void attachMulticast(Gid group) {
        driver.run(() -> {
            begin(VerbsCall.ATTACH_MCAST);
            IpAddress address = Adapter.addressOf(group);
            if (type() != QpType.UD || !address.isMulticast()) {
                throw new VerbsException(
                        Errno.EINVAL,
                        "only a UD QP can be attached, and only to a multicast address; this is " + type() + " and "
                                + address);
            }
            StateTable.checkAddress(device.adapter, AddressVector.to(group), true);
            device.adapter.groups.attach(address, qp, device.adapter.limits);
        });
    }

    @Override
    public void detachMulticast(Gid group) {
        driver.run(() -> {
            requireOpen();
            device.faults.onCall(VerbsCall.DETACH_MCAST); // like a close, this works on a removed device
            if (!device.adapter.groups.detach(Adapter.addressOf(group), qp)) {
                throw new VerbsException(Errno.EINVAL, this + " is not attached to " + Adapter.addressOf(group));
            }
        });
    }

    @Override
    public List<WorkCompletion> drainSendQueue() {
        return drain(sendCq, false);
    }

    @Override
    public List<WorkCompletion> drainReceiveQueue() {
        return drain(receiveCq, true);
    }

    @Override
    public void close() {
        close(VerbsCall.DESTROY_QP);
    }

    @Override
    public void onEvent(AsyncEvent.Type type, String explanation) {
        device.events.raise(type, this, explanation);
    }

    @Override
    public void onSendRetired(SendWqe wqe, boolean succeeded) {
        if (device.payloads != null) {
            device.payloads.onRetired(wqe, succeeded);
        }
    }

    @Override
    public String toString() {
        return "QP " + qp.number();
    }

    /** Some unfinished work that needs this key, in words, or null. */
    @Nullable
    String workUsing(int key) {
        if (qp.isServing(key)) {
            return "a request from the peer";
        }
        Stream<String> sends = qp.sendQueue().stream()
                .filter(wqe -> wqe.memory.uses(key))
                .map(wqe -> Diagnosis.describe(wqe) + " with wr_id " + wqe.wrId);
        Stream<String> posted = Stream.concat(Stream.ofNullable(qp.receiveInUse()), receives.stream())
                .filter(wqe -> wqe.memory.uses(key))
                .map(wqe -> "the receive with wr_id " + wqe.wrId);
        return Stream.concat(sends, posted).findFirst().orElse(null);
    }

    boolean sharesReceives() {
        return srq != null;
    }

    /** Makes all of the changes or, if any would be refused, none. */
    void applyAll(List<QpChange> steps) {
        requireOpen();
        QpState state = qp.state();
        for (QpChange step : steps) {
            StateTable.check(device.adapter, qp.type(), state, step);
            state = step.state().orElse(state);
        }
        steps.forEach(this::apply);
    }

    void startDatagrams(int qkey) {
        applyAll(Connector.datagramSteps(qp, firstPsn, qkey));
    }

    /** Does nothing to a QP that has no work to flush. */
    void fail(String cause) {
        if (qp.state() != QpState.RESET) {
            qp.fail(cause);
        }
    }

    @Override
    void beforeClose() {
        List<IpAddress> groups = device.adapter.groups.groupsOf(qp);
        if (!groups.isEmpty()) {
            throw new VerbsException(Errno.EBUSY, this + " cannot be closed before it is detached from " + groups);
        }
    }

    @Override
    void release() {
        device.adapter.destroy(qp);
        forgetWork();
        device.events.withdraw(this);
        if (srq != null) {
            srq.users--;
        }
        pd.users--;
        pd.queuePairs.remove(this);
        sendCq.detachWorkQueue(capabilities.maxSendWr());
        receiveCq.detachWorkQueue(capabilities.maxRecvWr());
    }

    private <T> T inspect(Supplier<T> query) {
        return driver.read(() -> {
            requireOpen();
            return query.get();
        });
    }

    private List<WorkCompletion> drain(CompletionQueueHandle queue, boolean receiveSide) {
        return driver.call(() -> {
            requireOpen();
            fail("the application drained it");
            return queue.extract(qp.number(), receiveSide);
        });
    }

    private void post(SendWr request, MemoryWindow.Type windowType) {
        rules.checkSendQueue(1);
        rules.check(request, windowType);
        postingCheck.beforePost(request);
        enqueue(request);
        ringSendDoorbell();
    }

    void apply(QpChange change) {
        QpState before = qp.state();
        qp.modify(change);
        firstPsn = change.get(QpAttribute.SQ_PSN).orElse(firstPsn);
        if (qp.state() == QpState.RESET && before != QpState.RESET) {
            firstPsn = device.random.nextInt(Psn.MASK + 1);
            forgetWork();
        }
        new ConnectionCheck(qp, device.warnings).afterChange(change);
    }

    private void beginPost(VerbsCall call) {
        driver.throwDeferred();
        begin(call);
    }

    private void enqueue(SendWr request) {
        SendWqe wqe = qp.postSend(request, signalsAll);
        if (device.payloads != null) {
            device.payloads.onPosted(qp, wqe, pd.domain, device.warnings);
        }
    }

    private void ringSendDoorbell() {
        qp.ringDoorbell();
        driver.flushOutput();
    }

    private void flushLateReceives() {
        if (qp.state() == QpState.ERR) {
            qp.ringDoorbell();
        }
    }

    private void forgetWork() {
        postingCheck.onReset();
        if (device.payloads != null) {
            device.payloads.forget(qp);
        }
    }
}
