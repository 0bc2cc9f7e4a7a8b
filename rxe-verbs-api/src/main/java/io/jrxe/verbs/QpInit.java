package io.jrxe.verbs;

import java.util.Objects;

/**
 * {@code ibv_qp_init_attr}. Immutable; the option methods return a changed copy. By default each queue holds 16 work
 * requests of up to 4 entries, with up to 64 bytes of inline data.
 */
public final class QpInit {
    private final CompletionQueue sendCq;
    private final CompletionQueue recvCq;
    private final QpCapabilities cap;
    private final boolean signalsAll;

    private QpInit(CompletionQueue sendCq, CompletionQueue recvCq, QpCapabilities cap, boolean signalsAll) {
        this.sendCq = Objects.requireNonNull(sendCq, "sendCq");
        this.recvCq = Objects.requireNonNull(recvCq, "recvCq");
        this.cap = cap;
        this.signalsAll = signalsAll;
    }

    /** A reliable connection whose two queues complete in one place. */
    public static QpInit rc(CompletionQueue cq) {
        return rc(cq, cq);
    }

    /** A reliable connection. */
    public static QpInit rc(CompletionQueue sendCq, CompletionQueue recvCq) {
        return new QpInit(sendCq, recvCq, new QpCapabilities(16, 16, 4, 4, 64), false);
    }

    public QpInit maxSendWr(int count) {
        return with(
                new QpCapabilities(count, cap.maxRecvWr(), cap.maxSendSge(), cap.maxRecvSge(), cap.maxInlineData()));
    }

    public QpInit maxRecvWr(int count) {
        return with(
                new QpCapabilities(cap.maxSendWr(), count, cap.maxSendSge(), cap.maxRecvSge(), cap.maxInlineData()));
    }

    public QpInit maxSendSge(int count) {
        return with(new QpCapabilities(cap.maxSendWr(), cap.maxRecvWr(), count, cap.maxRecvSge(), cap.maxInlineData()));
    }

    public QpInit maxRecvSge(int count) {
        return with(new QpCapabilities(cap.maxSendWr(), cap.maxRecvWr(), cap.maxSendSge(), count, cap.maxInlineData()));
    }

    public QpInit maxInlineData(int bytes) {
        return with(new QpCapabilities(cap.maxSendWr(), cap.maxRecvWr(), cap.maxSendSge(), cap.maxRecvSge(), bytes));
    }

    /** {@code sq_sig_all}: every send work request completes visibly, signaled or not. */
    public QpInit signalAll() {
        return new QpInit(sendCq, recvCq, cap, true);
    }

    public CompletionQueue sendCq() {
        return sendCq;
    }

    public CompletionQueue recvCq() {
        return recvCq;
    }

    public QpCapabilities capabilities() {
        return cap;
    }

    public boolean signalsAll() {
        return signalsAll;
    }

    private QpInit with(QpCapabilities changed) {
        return new QpInit(sendCq, recvCq, changed, signalsAll);
    }
}
