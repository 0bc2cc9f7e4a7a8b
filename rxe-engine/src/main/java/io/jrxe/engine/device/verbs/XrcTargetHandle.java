package io.jrxe.engine.device.verbs;

import io.jrxe.engine.core.memory.Domain;
import io.jrxe.engine.core.queue.CompletionSink;
import io.jrxe.engine.core.queue.ReceiveRing;
import io.jrxe.engine.core.queue.SendWqe;
import io.jrxe.engine.core.transport.QueuePairContext;
import io.jrxe.engine.core.transport.qp.Qp;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpCapabilities;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WindowBinding;
import io.jrxe.verbs.WorkCompletion;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** One user's reference to an XRC target. */
public final class XrcTargetHandle extends QueuePairBase {
    /** The QP itself. Each request's SRQ stands in for its parts, so its own are empty. */
    static final class Shared implements Qp.Owner {
        private static final CompletionSink NO_QUEUE = (completion, solicited) -> false;

        final QueuePairContext qp;
        final Set<XrcTargetHandle> references = new LinkedHashSet<>();

        Shared(DeviceContext device, XrcDomainHandle.Shared domain) {
            qp = device.adapter.createQueuePair(
                    new Qp.Parts(
                            QpType.XRC_RECV,
                            new Domain(device.regions.keys),
                            0,
                            new ReceiveRing(0),
                            NO_QUEUE,
                            NO_QUEUE,
                            this),
                    domain);
            domain.targets.put(qp.number(), this);
        }

        @Override
        public void onEvent(AsyncEvent.Type type, String explanation) {
            references.forEach(reference -> reference.device.events.raise(type, reference, explanation));
        }

        @Override
        public void onSendRetired(SendWqe wqe, boolean succeeded) {
            throw new IllegalStateException("a target has no send queue");
        }
    }

    private final XrcDomainHandle domain;
    private final Shared shared;

    XrcTargetHandle(XrcDomainHandle domain, Shared shared) {
        super(domain.device, new QpCapabilities(0, 0, 0, 0, 0));
        this.domain = domain;
        this.shared = shared;
        shared.references.add(this);
        domain.users++;
    }

    @Override
    public ProtectionDomain pd() {
        throw lacks("protection domain");
    }

    @Override
    public void postSend(SendWr request) {
        throw lacks("send queue");
    }

    @Override
    public void postSend(List<SendWr> requests) {
        throw lacks("send queue");
    }

    @Override
    public RemoteAddress bindMw(long wrId, MemoryWindow window, WindowBinding binding) {
        throw lacks("send queue");
    }

    @Override
    public List<WorkCompletion> drainSendQueue() {
        throw lacks("send queue");
    }

    @Override
    public void postRecv(RecvWr request) {
        throw lacksReceives();
    }

    @Override
    public void postRecv(List<RecvWr> requests) {
        throw lacksReceives();
    }

    @Override
    public List<WorkCompletion> drainReceiveQueue() {
        throw lacksReceives();
    }

    public VerbsException lacks(String part) {
        return new VerbsException(Errno.EINVAL, this + " is an XRC target, and has no " + part);
    }

    @Override
    QueuePairContext context() {
        return shared.qp;
    }

    @Override
    protected void release() {
        shared.references.remove(this);
        if (shared.references.isEmpty()) {
            domain.shared.targets.remove(qpNumber());
            device.adapter.destroy(shared.qp);
        }
        device.events.withdraw(this);
        domain.users--;
    }

    private VerbsException lacksReceives() {
        return lacks("receive queue: its receives are in the SRQs of its domain");
    }
}
