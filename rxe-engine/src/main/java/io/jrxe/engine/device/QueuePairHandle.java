package io.jrxe.engine.device;

import io.jrxe.engine.core.queue.ReceiveRing;
import io.jrxe.engine.core.queue.SendWqe;
import io.jrxe.engine.core.transport.AdapterSettings;
import io.jrxe.engine.core.transport.Diagnosis;
import io.jrxe.engine.core.transport.QueuePairContext;
import io.jrxe.engine.fault.VerbsCall;
import io.jrxe.engine.misuse.ConnectionCheck;
import io.jrxe.engine.misuse.PostingCheck;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttribute;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpCapabilities;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpEndpoint;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.ResponderResources;
import io.jrxe.verbs.SendWr;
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
    private final ReceiveRing receives;
    private final QueuePairContext qp;
    private final PostRules rules;
    private final PostingCheck postingCheck;
    private int firstPsn;

    QueuePairHandle(
            ProtectionDomainHandle pd, QpInit init, CompletionQueueHandle sendCq, CompletionQueueHandle receiveCq) {
        super(pd.device);
        this.pd = pd;
        this.capabilities = init.capabilities();
        this.signalsAll = init.signalsAll();
        this.sendCq = sendCq;
        this.receiveCq = receiveCq;
        this.receives = new ReceiveRing(capabilities.maxRecvWr());
        this.qp = device.adapter.createQueuePair(
                new QueuePairContext.Parts(pd.domain, capabilities.maxSendWr(), receives, sendCq, receiveCq, this));
        this.rules = new PostRules(qp, capabilities, device.adapter.limits);
        this.postingCheck = new PostingCheck(qp, signalsAll, device.warnings);
        this.firstPsn = device.random.nextInt(Psn.MASK + 1);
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
            Connector.steps(device.adapter, qp, firstPsn, peer, settings).forEach(this::apply);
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
            rules.checkSendQueue(1);
            rules.check(request);
            postingCheck.beforePost(request);
            enqueue(request);
            ringSendDoorbell();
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
                rules.check(request);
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

    @Override
    void release() {
        device.adapter.destroy(qp);
        forgetWork();
        device.events.withdraw(this);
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

    private void apply(QpChange change) {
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
