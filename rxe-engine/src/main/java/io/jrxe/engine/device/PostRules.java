package io.jrxe.engine.device;

import io.jrxe.engine.core.memory.ScatterList;
import io.jrxe.engine.core.transport.Limits;
import io.jrxe.engine.core.transport.QueuePairContext;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.QpCapabilities;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WrOpcode;

/** The reasons for which a post is refused. What the device can find out only later fails the work request instead. */
final class PostRules {
    private final QueuePairContext qp;
    private final QpCapabilities capabilities;
    private final Limits limits;

    PostRules(QueuePairContext qp, QpCapabilities capabilities, Limits limits) {
        this.qp = qp;
        this.capabilities = capabilities;
        this.limits = limits;
    }

    void checkSendQueue(int count) {
        if (qp.state() == QpState.RESET || qp.state() == QpState.INIT || qp.state() == QpState.RTR) {
            throw new VerbsException(
                    Errno.EINVAL, "QP " + qp.number() + " is in " + qp.state() + ", and takes sends only from RTS on");
        }
        checkRoom("send", "max_send_wr", qp.sendQueue().size(), count, capabilities.maxSendWr());
    }

    void checkReceiveQueue(int posted, int count) {
        if (qp.state() == QpState.RESET) {
            throw new VerbsException(
                    Errno.EINVAL, "QP " + qp.number() + " is in RESET, and takes receives only from INIT on");
        }
        checkRoom(
                "receive",
                "max_recv_wr",
                posted + (qp.receiveInUse() != null ? 1 : 0),
                count,
                capabilities.maxRecvWr());
    }

    void check(SendWr request) {
        checkAtMost(request.wrId(), request.sges().size(), "SGEs", "max_send_sge", capabilities.maxSendSge());
        long length = ScatterList.lengthOf(request.sges());
        if (request.inlineData().isPresent()) {
            length = request.inlineData().get().remaining();
            checkAtMost(request.wrId(), length, "B of inline data", "max_inline_data", capabilities.maxInlineData());
        }
        checkAtMost(request.wrId(), length, "B", "max_msg_sz", limits.get(Limit.MAX_MSG_SZ));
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

    private void checkRoom(String queue, String limitName, int held, int count, int limit) {
        if (count > limit - held) {
            throw new VerbsException(
                    Errno.ENOMEM,
                    String.format(
                            "the %s queue of QP %d holds %d and cannot take %d more: %s is %d",
                            queue, qp.number(), held, count, limitName, limit));
        }
    }

    private static void checkAtMost(long wrId, long value, String unit, String limitName, long limit) {
        if (value > limit) {
            throw new VerbsException(
                    Errno.EINVAL,
                    "wr_id " + wrId + " has " + value + " " + unit + ", but " + limitName + " is " + limit);
        }
    }
}
