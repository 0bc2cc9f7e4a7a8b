package io.jrxe.properties.cm;

import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_REQUEST;
import static io.jrxe.verbs.cm.CmEvent.Type.ESTABLISHED;
import static io.jrxe.verbs.cm.CmEvent.Type.REJECTED;
import static io.jrxe.verbs.cm.CmEvent.Type.ROUTE_RESOLVED;
import static io.jrxe.verbs.cm.CmEvent.Type.TIMEWAIT_EXIT;
import static io.jrxe.verbs.cm.CmEvent.Type.UNREACHABLE;
import static io.jrxe.wire.cm.CmType.DREQ;
import static io.jrxe.wire.cm.CmType.REJ;
import static io.jrxe.wire.cm.CmType.RTU;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/** What must hold of every attempt once the world is at rest. */
final class Judge {
    private static final String END = "(DISCONNECTED (TIMEWAIT_EXIT )?|REJECTED )";
    private static final String CONNECTOR_EVENTS = "ADDR_RESOLVED ROUTE_RESOLVED ((ESTABLISHED |CONNECT_RESPONSE )"
            + END + "?|REJECTED |UNREACHABLE )?(DEVICE_REMOVAL )?";
    private static final String ACCEPTOR_EVENTS =
            "CONNECT_REQUEST (ESTABLISHED |(ESTABLISHED )?" + END + "|UNREACHABLE )?(DEVICE_REMOVAL )?";

    private final CmRun run;

    Judge(CmRun run) {
        this.run = run;
    }

    void judge() {
        run.connectors.forEach((number, connector) -> {
            Application acceptor = run.acceptors.get(number);
            checkEvents(connector, CONNECTOR_EVENTS);
            if (!connector.closed) {
                assertThat(connector.last().type())
                        .as("a connector's last event")
                        .isNotEqualTo(ROUTE_RESOLVED);
            }
            if (connector.committed) {
                assertThat(acceptor != null && acceptor.committed)
                        .as("only an accept connects")
                        .isTrue();
            }
            if (acceptor != null) {
                judgeBoth(number, connector, acceptor);
            }
        });
    }

    private void judgeBoth(int number, Application connector, Application acceptor) {
        checkEvents(acceptor, ACCEPTOR_EVENTS);
        if (acceptor.committed && !acceptor.closed) {
            assertThat(acceptor.last().type())
                    .as("the last event after an accept")
                    .isNotEqualTo(CONNECT_REQUEST);
        }
        if (acceptor.heard(ESTABLISHED)) {
            assertThat(run.wire.arrived(number, RTU, true) > 0)
                    .as("an RTU has come")
                    .isTrue();
        }
        if (connector.isUp() && acceptor.isUp()) {
            checkTerms(run.world.attempts().get(number), connector.qp.query(), acceptor.qp.query());
            checkDataFlows(connector, acceptor);
            checkDataFlows(acceptor, connector);
            run.seen.add("data flowed");
        } else if (connector.isUp() || acceptor.isUp()) {
            checkFarewellWasLost(number, acceptor.isUp(), acceptor.isUp() ? connector : acceptor);
            run.seen.add("half open");
        }
        if (run.wire.sent(number, DREQ, true) > 0 && run.wire.sent(number, DREQ, false) > 0) {
            run.seen.add("DREQs crossed");
        }
    }

    private static void checkEvents(Application end, String grammar) {
        String events = end.events.stream().map(event -> event.type() + " ").collect(Collectors.joining());
        assertThat(events).matches(grammar);
        if (end.closed) {
            return;
        }
        if (end.station.removed) {
            assertThat(events).endsWith("DEVICE_REMOVAL ");
        } else if (end.disconnected) {
            assertThat(end.last().type())
                    .as("the last event after a disconnect")
                    .isIn(TIMEWAIT_EXIT, REJECTED, UNREACHABLE);
        }
    }

    /** One end may be left believing in the connection only if the other did all that it could to tell it. */
    private void checkFarewellWasLost(int number, boolean byConnector, Application gone) {
        int tries = run.world.attempts().get(number).cmRetries() + 1;
        assertThat(run.wire.arrived(number, DREQ, byConnector) + run.wire.arrived(number, REJ, byConnector))
                .as("farewells that were ignored")
                .isZero();
        assertThat(gone.station.removed
                        || run.wire.sent(number, REJ, byConnector) > 0
                        || run.wire.sent(number, DREQ, byConnector) >= tries)
                .as("the end that left has said so")
                .isTrue();
    }

    private static void checkTerms(CmWorld.Attempt attempt, QpAttributes connector, QpAttributes acceptor) {
        assertThat(List.of(connector.maxRdAtomic(), acceptor.maxDestRdAtomic()))
                .containsOnly(attempt.acceptor().ird());
        assertThat(List.of(connector.maxDestRdAtomic(), acceptor.maxRdAtomic()))
                .containsOnly(
                        Math.min(attempt.acceptor().ord(), attempt.connector().ird()));
        assertThat(List.of(connector.retryCount(), acceptor.retryCount())).containsOnly(attempt.retryCount());
        assertThat(connector.rnrRetry()).isEqualTo(attempt.acceptor().rnrRetry());
        assertThat(acceptor.rnrRetry()).isEqualTo(attempt.connector().rnrRetry());
        assertThat(connector.sqPsn()).isEqualTo(acceptor.rqPsn());
        assertThat(acceptor.sqPsn()).isEqualTo(connector.rqPsn());
    }

    private static void checkDataFlows(Application from, Application to) {
        to.qp.postRecv(RecvWr.of(1));
        from.qp.postSend(SendWr.send(2).signaled());
        for (Application end : List.of(to, from)) {
            WorkCompletion completion = end.station.cq.await(Duration.ofSeconds(1));
            assertThat(completion.status()).as(completion.explanation()).isEqualTo(WcStatus.SUCCESS);
            assertThat(completion.qpNumber()).isEqualTo(end.qp.qpNumber());
        }
    }
}
