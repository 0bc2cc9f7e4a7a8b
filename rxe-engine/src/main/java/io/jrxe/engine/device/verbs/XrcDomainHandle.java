package io.jrxe.engine.device.verbs;

import io.jrxe.engine.core.transport.QueuePairContext;
import io.jrxe.engine.core.transport.config.Feature;
import io.jrxe.engine.fault.VerbsCall;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SharedReceiveQueue;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.XrcDomain;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One user's reference to an XRC domain. */
public final class XrcDomainHandle extends Handle implements XrcDomain {
    /** The domain itself. */
    static final class Shared {
        final Map<Integer, XrcTargetHandle.Shared> targets = new LinkedHashMap<>();
        private int references;
    }

    final Shared shared;

    private final @Nullable String name;

    private XrcDomainHandle(DeviceContext device, @Nullable String name) {
        super(device);
        this.name = name;
        this.shared = name == null ? new Shared() : device.namedXrcDomains.computeIfAbsent(name, key -> new Shared());
        shared.references++;
        device.xrcDomains++;
    }

    static XrcDomainHandle open(DeviceContext device, @Nullable String name, Open how) {
        device.begin(VerbsCall.OPEN_XRCD);
        device.adapter.limits.require(Feature.XRC);
        boolean exists = name != null && device.namedXrcDomains.containsKey(name);
        if (exists && how == Open.CREATE_NEW) {
            throw new VerbsException(Errno.EINVAL, "XRC domain '" + name + "' exists already");
        }
        if (!exists && how == Open.EXISTING) {
            throw new VerbsException(Errno.EAGAIN, "nobody has XRC domain '" + name + "' open on " + device);
        }
        // The verbs report no limit for these, so they borrow that of the other kind of domain.
        device.adapter.limits.requireRoom("references to XRC domains", device.xrcDomains, Limit.MAX_PD);
        return device.adopt(new XrcDomainHandle(device, name));
    }

    @Override
    public Device device() {
        return device;
    }

    @Override
    public SharedReceiveQueue createSrq(ProtectionDomain pd, CompletionQueue cq, int maxWr, int maxSge) {
        return driver.call(() -> {
            begin(VerbsCall.CREATE_SRQ);
            return device.adopt(new SharedReceiveQueueHandle(
                    device.own(pd, ProtectionDomainHandle.class, "the protection domain"),
                    maxWr,
                    maxSge,
                    this,
                    device.own(cq, CompletionQueueHandle.class, "the completion queue")));
        });
    }

    @Override
    public QueuePair createTarget() {
        return driver.call(this::newTarget);
    }

    @Override
    public QueuePair openTarget(int qpNumber) {
        return driver.call(() -> {
            begin(VerbsCall.OPEN_QP);
            XrcTargetHandle.Shared target = shared.targets.get(qpNumber);
            if (target == null) {
                throw new VerbsException(Errno.EINVAL, this + " has no target QP " + qpNumber);
            }
            device.adapter.limits.requireRoom("references to QP " + qpNumber, target.references.size(), Limit.MAX_QP);
            return device.adopt(new XrcTargetHandle(this, target));
        });
    }

    @Override
    public void close() {
        close(VerbsCall.CLOSE_XRCD);
    }

    @Override
    public String toString() {
        return name == null ? "an XRC domain" : "XRC domain '" + name + "'";
    }

    public XrcTargetHandle newTarget() {
        begin(VerbsCall.CREATE_QP);
        device.adapter.limits.requireRoom("QPs", device.adapter.queuePairCount(), Limit.MAX_QP);
        return device.adopt(new XrcTargetHandle(this, new XrcTargetHandle.Shared(device, shared)));
    }

    Stream<QueuePairContext> targets() {
        return shared.targets.values().stream().map(target -> target.qp);
    }

    @Override
    protected String usersName() {
        return "SRQs and target QPs";
    }

    @Override
    protected void release() {
        device.xrcDomains--;
        if (--shared.references == 0 && name != null) {
            device.namedXrcDomains.remove(name);
        }
    }
}
