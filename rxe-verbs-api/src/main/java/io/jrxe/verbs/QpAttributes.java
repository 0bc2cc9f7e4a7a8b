package io.jrxe.verbs;

import java.util.Optional;
import java.util.Set;

/** {@code ibv_query_qp}: a QP's attributes at one instant, as granted. {@link QpChange} says what each means. */
public interface QpAttributes {
    QpState state();

    /** Whether the QP is in SQD and still has begun messages to finish. */
    boolean sqDraining();

    QpCapabilities capabilities();

    Set<Access> access();

    /** Empty before RTR. */
    Optional<AddressVector> addressVector();

    /** For UD, the port's active MTU. */
    Mtu pathMtu();

    int destQpNumber();

    int qkey();

    /** The PSN that the responder expects next. */
    int rqPsn();

    /** The PSN that the next new message will start at. */
    int sqPsn();

    int maxDestRdAtomic();

    int maxRdAtomic();

    int minRnrTimer();

    int timeout();

    int retryCount();

    int rnrRetry();
}
