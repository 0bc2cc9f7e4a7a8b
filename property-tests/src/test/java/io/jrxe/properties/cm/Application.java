package io.jrxe.properties.cm;

import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_REQUEST;
import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_RESPONSE;
import static io.jrxe.verbs.cm.CmEvent.Type.DISCONNECTED;
import static io.jrxe.verbs.cm.CmEvent.Type.ESTABLISHED;
import static io.jrxe.wire.cm.CmField.ACK_TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnParam;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One end of an attempt. It makes only calls that its events so far allow, so none of them may fail. */
final class Application {
    /** Codes for 4.2 ms and 1 ms, so that resends fall among the applications' actions. */
    private static final int RESPONSE_TIMEOUT = 10;

    private static final int ACK_TIMEOUT = 8;

    final Station station;
    final CmId id;
    final QueuePair qp;
    final CmWorld.Plan plan;
    final List<CmEvent> events = new ArrayList<>();

    /** Whether it has accepted, or has been accepted and has confirmed that. */
    boolean committed;

    boolean disconnected;
    boolean closed;

    private final CmWorld.Attempt attempt;
    private final int bornAt;
    private int lastEventAt;
    private boolean owesAnswer;

    Application(Station station, CmId id, CmWorld.Attempt attempt, CmWorld.Plan plan, int tick) {
        this.station = station;
        this.id = id;
        this.attempt = attempt;
        this.plan = plan;
        this.bornAt = tick;
        QpInit init = QpInit.rc(station.cq).maxSendWr(1).maxRecvWr(1);
        this.qp = plan.ownQp() ? station.pd.createQp(init) : id.createQp(station.pd, init);
    }

    void connect(InetSocketAddress listener, int attemptNumber) {
        id.resolveAddress(listener);
        id.resolveRoute();
        id.connect(parameters(plan.ord())
                .privateData(new byte[] {(byte) attemptNumber})
                .retryCount(attempt.retryCount())
                .maxCmRetries(attempt.cmRetries())
                .responseTimeout(RESPONSE_TIMEOUT)
                .ackTimeout(ACK_TIMEOUT));
    }

    void hear(CmEvent event, int tick) {
        assertThat(closed).as("%s came for a closed id", event).isFalse();
        events.add(event);
        lastEventAt = tick;
        committed |= event.type() == ESTABLISHED && events.get(0).type() != CONNECT_REQUEST;
        owesAnswer = switch (event.type()) {
            case CONNECT_REQUEST -> attempt.answer() != CmWorld.Answer.NONE;
            case CONNECT_RESPONSE, DISCONNECTED -> true;
            default -> false;
        };
    }

    void act(int tick) {
        if (isDue(plan.closesAt(), tick)) {
            close();
        }
        if (closed || station.removed) {
            return;
        }
        if (owesAnswer && tick >= lastEventAt + plan.thinksFor()) {
            owesAnswer = false;
            answer(last());
        }
        if (committed && !disconnected && isDue(plan.disconnectsAt(), tick)) {
            disconnect();
        }
    }

    boolean hasPlansAfter(int tick) {
        return !closed
                && ((owesAnswer && !station.removed)
                        || bornAt + Math.max(plan.closesAt(), plan.disconnectsAt()) > tick);
    }

    void close() {
        closed = true;
        id.close();
        qp.close();
    }

    CmEvent last() {
        return events.get(events.size() - 1);
    }

    boolean heard(CmEvent.Type type) {
        return events.stream().anyMatch(event -> event.type() == type);
    }

    /** Whether it believes that it has a connection. */
    boolean isUp() {
        return committed
                && !closed
                && !disconnected
                && (last().type() == ESTABLISHED || last().type() == CONNECT_RESPONSE);
    }

    private void answer(CmEvent event) {
        if (event.type() == DISCONNECTED) {
            disconnect();
        } else if (event.type() == CONNECT_RESPONSE) {
            startOwnQp(UnaryOperator.identity());
            id.establish();
            committed = true;
        } else if (attempt.answer() == CmWorld.Answer.ACCEPT) {
            int ord = Math.min(plan.ord(), event.terms().orElseThrow().initiatorDepth());
            startOwnQp(change -> switch (change.state().orElseThrow()) {
                case RTR -> change.maxDestRdAtomic(plan.ird());
                case RTS -> change.maxRdAtomic(ord);
                default -> change;
            });
            id.accept(parameters(ord));
            committed = true;
        } else if (attempt.answer() == CmWorld.Answer.REJECT) {
            id.reject(new byte[0]);
        } else {
            close();
        }
    }

    private void startOwnQp(UnaryOperator<QpChange> adjust) {
        if (plan.ownQp()) {
            Stream.of(QpState.INIT, QpState.RTR, QpState.RTS)
                    .map(id::initQpAttr)
                    .map(adjust)
                    .forEach(qp::modify);
        }
    }

    private void disconnect() {
        disconnected = true;
        id.disconnect();
    }

    private ConnParam parameters(int ord) {
        return ConnParam.defaults()
                .qpNumber(qp.qpNumber())
                .responderResources(plan.ird())
                .initiatorDepth(ord)
                .rnrRetryCount(plan.rnrRetry());
    }

    private boolean isDue(int time, int tick) {
        return time != CmWorld.NEVER && tick >= bornAt + time;
    }
}
