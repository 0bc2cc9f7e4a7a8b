package io.jrxe.engine.device.verbs;

import io.jrxe.engine.core.memory.ScatterList;
import io.jrxe.engine.core.queue.SendWqe;
import io.jrxe.engine.core.transport.QueuePairContext;
import io.jrxe.engine.core.transport.config.Feature;
import io.jrxe.engine.core.transport.config.Imitation;
import io.jrxe.engine.core.transport.config.Limits;
import io.jrxe.engine.core.transport.qp.StateTable;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.FastRegistration;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.QpCapabilities;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WrOpcode;

/** The reasons for which a post is refused. What the device can find out only later fails the work request instead. */
final class PostRules {
    private final QueuePairContext qp;
    private final QpCapabilities capabilities;
    private final ProtectionDomainHandle pd;
    private final Limits limits;

    PostRules(QueuePairContext qp, QpCapabilities capabilities, ProtectionDomainHandle pd) {
        this.qp = qp;
        this.capabilities = capabilities;
        this.pd = pd;
        this.limits = pd.device.adapter.limits;
    }

    void checkSendQueue(int count) {
        if (qp.state() == QpState.RESET || qp.state() == QpState.INIT || qp.state() == QpState.RTR) {
            throw new VerbsException(
                    Errno.EINVAL, "QP " + qp.number() + " is in " + qp.state() + ", and takes sends only from RTS on");
        }
        checkRoom(
                "send",
                "max_send_wr",
                qp.sendQueue().size(),
                count,
                qp.sendQueue().capacity());
    }

    void checkReceiveQueue(int posted, int count) {
        if (qp.type() == QpType.XRC_SEND) {
            throw new VerbsException(
                    Errno.EINVAL, "QP " + qp.number() + " is an XRC initiator, and has no receive queue");
        }
        if (qp.state() == QpState.RESET) {
            throw new VerbsException(
                    Errno.EINVAL, "QP " + qp.number() + " is in RESET, and takes receives only from INIT on");
        }
        if (qp.sharesReceives()) {
            throw new VerbsException(
                    Errno.EINVAL, "QP " + qp.number() + " takes its receives from a shared queue; post them there");
        }
        checkRoom(
                "receive",
                "max_recv_wr",
                posted + (qp.receiveInUse() != null ? 1 : 0),
                count,
                capabilities.maxRecvWr());
    }

    /** A bind must be for a window of the type that the call is for. */
    void check(SendWr request, MemoryWindow.Type windowType) {
        checkService(request);
        checkRemoteSrq(request);
        checkImitation(request);
        if (request.operands().orElse(null) instanceof SendWr.Bind bind) {
            checkBind(bind, windowType);
        } else if (request.operands().orElse(null) instanceof FastRegistration registration) {
            pd.device.own(registration.region(), FastRegionHandle.class, "the fast region");
            RegionRegistry.checkAccess(registration.pieces(), registration.access());
            limits.requireWithin("region length", registration.length(), Limit.MAX_MR_SIZE);
        }
        checkAtMost(request.wrId(), request.sges().size(), "SGEs", "max_send_sge", capabilities.maxSendSge());
        long length = ScatterList.lengthOf(request.sges());
        if (request.inlineData().isPresent()) {
            length = request.inlineData().get().remaining();
            if (request.opcode() != WrOpcode.ATOMIC_WRITE) {
                checkAtMost(
                        request.wrId(), length, "B of inline data", "max_inline_data", capabilities.maxInlineData());
            } else if (length != Long.BYTES) {
                throw new VerbsException(
                        Errno.EINVAL,
                        "wr_id " + request.wrId() + " has " + length + " B for an ATOMIC_WRITE, which needs exactly 8");
            }
        }
        checkAtMost(request.wrId(), length, "B", "max_msg_sz", limits.get(Limit.MAX_MSG_SZ));
    }

    /** Not for native programs: Linux fills the first eight bytes of a longer buffer, and finds a shorter one late. */
    static void checkAtomicResult(SendWr request) {
        long length = ScatterList.lengthOf(request.sges());
        boolean atomic =
                request.opcode() == WrOpcode.ATOMIC_CMP_AND_SWP || request.opcode() == WrOpcode.ATOMIC_FETCH_AND_ADD;
        if (atomic && length != Long.BYTES) {
            throw new VerbsException(
                    Errno.EINVAL,
                    "wr_id " + request.wrId() + " has " + length + " B for an atomic's result, which needs exactly 8");
        }
    }

    void check(RecvWr request) {
        checkAtMost(request.wrId(), request.sges().size(), "SGEs", "max_recv_sge", capabilities.maxRecvSge());
    }

    private void checkService(SendWr request) {
        WrOpcode opcode = request.opcode();
        boolean invalidatesRemotely =
                opcode == WrOpcode.SEND && request.invalidateKey().isPresent();
        boolean offered = switch (qp.type()) {
            case RC -> true;
            case XRC_SEND -> opcode != WrOpcode.FLUSH && opcode != WrOpcode.ATOMIC_WRITE;
            case XRC_RECV -> false;
            case UC -> opcode == WrOpcode.SEND || opcode == WrOpcode.RDMA_WRITE || SendWqe.isLocal(opcode);
            case UD -> opcode == WrOpcode.SEND;
        };
        if (!offered || (invalidatesRemotely && !qp.isReliable())) {
            throw new VerbsException(
                    Errno.EINVAL,
                    "wr_id " + request.wrId() + ": " + StateTable.describe(qp.type()) + " has no " + opcode
                            + (invalidatesRemotely ? " with invalidate" : ""));
        }
        if (request.destination().isPresent() != (qp.type() == QpType.UD)) {
            String problem = qp.type() == QpType.UD
                    ? " needs a destination on a UD QP; see SendWr.to"
                    : " has a destination, which only a UD QP takes";
            throw new VerbsException(Errno.EINVAL, "wr_id " + request.wrId() + problem);
        }
        if (request.destination().isPresent()
                && pd.device.own(request.destination().get().address(), AddressVectorHandle.class, "the address handle")
                                .pd
                        != pd) {
            throw new VerbsException(
                    Errno.EINVAL,
                    "the address handle of wr_id " + request.wrId() + " is in another protection domain than the QP");
        }
    }

    /** What the device could do, were it not like a real adapter. */
    private void checkImitation(SendWr request) {
        Imitation imitation = limits.imitation();
        String problem = switch (request.opcode()) {
            case ATOMIC_CMP_AND_SWP, ATOMIC_FETCH_AND_ADD -> imitation.whyNot(Feature.ATOMICS);
            case FLUSH -> imitation.whyNot(Feature.FLUSH);
            case ATOMIC_WRITE -> imitation.whyNot(Feature.ATOMIC_WRITE);
            case RDMA_READ ->
                request.sges().size() > imitation.readSges()
                        ? "it has " + request.sges().size() + " SGEs, but max_sge_rd is " + imitation.readSges()
                                + imitation.origin()
                        : null;
            default -> null;
        };
        if (problem != null) {
            throw new VerbsException(
                    Errno.EINVAL,
                    "wr_id " + request.wrId() + " cannot be posted as " + request.opcode() + ": " + problem);
        }
    }

    private void checkRemoteSrq(SendWr request) {
        boolean named = request.remoteSrqNumber().isPresent();
        if (named && qp.type() != QpType.XRC_SEND) {
            throw new VerbsException(
                    Errno.EINVAL, "wr_id " + request.wrId() + " names a remote SRQ, which only an XRC initiator takes");
        }
        if (!named && qp.type() == QpType.XRC_SEND && !SendWqe.isLocal(request.opcode())) {
            throw new VerbsException(
                    Errno.EINVAL,
                    "wr_id " + request.wrId() + " needs a remote SRQ on an XRC initiator; see SendWr.toSrq");
        }
    }

    private void checkBind(SendWr.Bind bind, MemoryWindow.Type windowType) {
        if (qp.type() == QpType.XRC_SEND && bind.window().type() == MemoryWindow.Type.TYPE_2) {
            throw new VerbsException(
                    Errno.EINVAL, "XRC has no type 2 windows, as no request arrives on the QP that would bind one");
        }
        pd.device.own(bind.binding().region(), MemoryRegionHandle.class, "the region");
        if (pd.device.own(bind.window(), MemoryWindowHandle.class, "the window").type() != windowType) {
            throw new VerbsException(
                    Errno.EINVAL, "a type 1 window is bound by QueuePair.bindMw, and a type 2 window by SendWr.bindMw");
        }
    }

    private void checkRoom(String queue, String limitName, int held, int count, int limit) {
        if (count > limit - held) {
            throw new VerbsException(
                    Errno.ENOMEM,
                    String.format(
                            "the %s queue of QP %d holds %d and cannot take %d more: %s is %d",
                            queue, qp.number(), held, count, limitName, limit));
        }
    }

    static void checkAtMost(long wrId, long value, String unit, String limitName, long limit) {
        if (value > limit) {
            throw new VerbsException(
                    Errno.EINVAL,
                    "wr_id " + wrId + " has " + value + " " + unit + ", but " + limitName + " is " + limit);
        }
    }
}
