package io.jrxe.script.run;

import io.jrxe.engine.RxeDevice;
import io.jrxe.script.syntax.Bounds;
import io.jrxe.script.syntax.Statement;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.DeviceAttributes;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.XrcDomain;
import java.util.HashMap;
import java.util.Map;

/** A node's device, and the objects that all its QPs share. */
final class NodeDevice {
    final RxeDevice device;
    final CompletionQueue cq;

    /** A queue whose size the script chose is polled only when the script looks, so that it can overrun. */
    final boolean pollsLate;

    /** The IRD and ORD of a QP that declares none. A node that is like a real adapter may allow less than the usual. */
    final int defaultDepth;

    long nextSendId = 1;
    long nextReceiveId = 1;

    /** Polling one more than the queue holds fails after an overrun, so they are counted. */
    int unpolled;

    private final Map<Boolean, ProtectionDomain> domains = new HashMap<>();
    private final Map<Boolean, XrcDomain> xrcDomains = new HashMap<>();

    NodeDevice(RxeDevice device, Statement node) {
        this.device = device;
        this.pollsLate = node.has("cq");
        DeviceAttributes limits = device.queryDevice();
        long allowed = Math.min(limits.limit(Limit.MAX_QP_RD_ATOM), limits.limit(Limit.MAX_QP_INIT_RD_ATOM));
        this.defaultDepth = (int) Math.min(Transitions.DEFAULT_DEPTH, allowed);
        this.cq = device.createCq(node.integer("cq", 4 * Bounds.QUEUE_DEPTH));
    }

    ProtectionDomain pd(boolean other) {
        return domains.computeIfAbsent(other, unused -> device.allocPd());
    }

    XrcDomain xrcDomain(boolean other) {
        return xrcDomains.computeIfAbsent(other, unused -> device.openXrcd());
    }

    void poll() {
        while (unpolled > 0) {
            unpolled--;
            cq.poll();
        }
    }
}
