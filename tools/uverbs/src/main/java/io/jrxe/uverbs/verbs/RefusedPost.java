package io.jrxe.uverbs.verbs;

import io.jrxe.uverbs.abi.Codes;
import io.jrxe.uverbs.abi.Fields;
import io.jrxe.uverbs.client.RefusedCall;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QpCapabilities;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.VerbsException;
import java.util.Locale;
import java.util.Optional;

/** A post that the stock provider has refused without asking the device. {@code posts.c} has the same layout and numbers. */
public final class RefusedPost {
    private enum Call {
        POST_SEND,
        POST_RECV,
        POST_SRQ_RECV,
        WR_COMPLETE,
        BIND_MW
    }

    private static final int COMPARE_AND_SWAP = 5;
    private static final int FETCH_AND_ADD = 6;
    private static final int BIND = 8;
    private static final int SEND_INLINE = 1 << 3;
    private static final int ACCESS_ZERO_BASED = 1 << 5;
    private static final int USES_SRQ = 1;
    private static final int ATOMIC_BYTES = 8;

    private final VerbsContext context;
    private final Call call;
    private final int error;
    private final int handle;
    private final int opcode;
    /** A send's flags, a bind's access flags, or for a receive whether the QP uses an SRQ. */
    private final int flags;

    private final int sges;
    private final long length;
    private final long remoteAddress;

    public RefusedPost(VerbsContext context, Fields report) {
        this.context = context;
        this.call = Codes.numbered(Call.values(), report.u32(), "post call");
        this.error = report.u32();
        this.handle = report.u32();
        this.opcode = report.u32();
        this.flags = report.u32();
        this.sges = report.u32();
        this.length = report.u64();
        this.remoteAddress = report.u64();
    }

    /** Empty for a bind that the device itself has refused, and so has explained already. */
    public Optional<RefusedCall> explain() {
        Optional<String> cause = switch (call) {
            case POST_SEND, WR_COMPLETE -> Optional.of(whyNoSend(context.qp(handle)));
            case POST_RECV -> Optional.of(whyNoReceive(context.qp(handle)));
            case POST_SRQ_RECV -> Optional.of(whyNoReceive(context.srq(handle)));
            case BIND_MW -> whyNoBind(context.qp(handle));
        };
        // ibv_wr_complete has one errno, whichever limit was passed.
        Errno errno = call == Call.WR_COMPLETE ? Errno.ENOSPC : isFull() ? Errno.ENOMEM : Errno.EINVAL;
        String name = "ibv_" + call.name().toLowerCase(Locale.ROOT);
        return cause.map(text -> new RefusedCall(name, new VerbsException(errno, text)));
    }

    private boolean isFull() {
        return error == Errno.ENOMEM.number();
    }

    /** In the order of the provider's checks. */
    private String whyNoSend(NativeQp qp) {
        QpCapabilities granted = qp.granted;
        boolean atomic = opcode == COMPARE_AND_SWAP || opcode == FETCH_AND_ADD;
        if (isFull()) {
            return describeFullSendQueue(qp);
        } else if (Integer.compareUnsigned(sges, granted.maxSendSge()) > 0) {
            return describeExcessSges(nameOf(qp), "max_send_sge", granted.maxSendSge());
        } else if (atomic && length < ATOMIC_BYTES) {
            return "an atomic on " + nameOf(qp) + " needs 8 bytes for its result, but its SGEs hold " + length;
        } else if (atomic && remoteAddress % ATOMIC_BYTES != 0) {
            return "an atomic on " + nameOf(qp) + " has the remote_addr 0x" + Long.toHexString(remoteAddress)
                    + ", which is not a multiple of 8";
        } else if ((flags & SEND_INLINE) != 0 && Long.compareUnsigned(length, granted.maxInlineData()) > 0) {
            return "the request has " + Long.toUnsignedString(length) + " bytes inline, but " + nameOf(qp)
                    + " has max_inline_data " + granted.maxInlineData()
                    + ". Ask for more when you create the QP, or send from a registered buffer";
        } else if (call == Call.WR_COMPLETE) {
            return "the requests do not fit, and none was posted: " + describeFullSendQueue(qp);
        } else if (opcode == BIND) {
            return qp.qp.type() == QpType.UD
                    ? describeBindOnUd(qp)
                    : "a bind on " + nameOf(qp) + " must have num_sge 0 and imm_data 0";
        }
        return "the provider does not accept this request (opcode " + opcode + ") on " + nameOf(qp);
    }

    private Optional<String> whyNoBind(NativeQp qp) {
        if ((flags & ACCESS_ZERO_BASED) != 0) {
            return Optional.of("a window of type 1 cannot have IBV_ACCESS_ZERO_BASED");
        } else if (qp.qp.type() == QpType.UD) {
            return Optional.of(describeBindOnUd(qp));
        }
        return isFull() ? Optional.of(describeFullSendQueue(qp)) : Optional.empty();
    }

    private String whyNoReceive(NativeQp qp) {
        if (flags == USES_SRQ) {
            return nameOf(qp) + " takes its receives from an SRQ, so post them with ibv_post_srq_recv";
        } else if (isFull()) {
            return "the receive queue of " + nameOf(qp) + " is full, with max_recv_wr " + qp.granted.maxRecvWr()
                    + " receives that no message has used yet";
        } else if (Integer.compareUnsigned(sges, qp.granted.maxRecvSge()) > 0) {
            return describeExcessSges(nameOf(qp), "max_recv_sge", qp.granted.maxRecvSge());
        }
        return qp.qp.state() == QpState.RESET
                ? nameOf(qp) + " is in RESET, and takes receives only from INIT on"
                : "the state field of " + nameOf(qp) + " says RESET, though the QP is in " + qp.qp.state();
    }

    private String whyNoReceive(NativeSrq srq) {
        return isFull()
                ? "the SRQ is full, with max_wr " + srq.receives.ring().capacity()
                        + " receives that no message has used yet"
                : describeExcessSges("the SRQ", "max_sge", srq.srq.maxSge());
    }

    private String describeExcessSges(String queue, String limit, int most) {
        return "the request has " + sges + " SGEs, but " + queue + " has " + limit + " " + most;
    }

    private static String describeFullSendQueue(NativeQp qp) {
        return "the send queue of " + nameOf(qp) + " is full, with max_send_wr " + qp.granted.maxSendWr()
                + ". Wait for completions before you post more";
    }

    private static String describeBindOnUd(NativeQp qp) {
        return nameOf(qp) + " is a UD QP, which cannot bind a window";
    }

    private static String nameOf(NativeQp qp) {
        return "QP " + qp.qp.qpNumber();
    }
}
