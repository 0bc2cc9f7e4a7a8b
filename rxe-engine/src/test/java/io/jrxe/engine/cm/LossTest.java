package io.jrxe.engine.cm;

import static io.jrxe.engine.kit.Refusals.assertRefused;
import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_REQUEST;
import static io.jrxe.verbs.cm.CmEvent.Type.DISCONNECTED;
import static io.jrxe.verbs.cm.CmEvent.Type.ESTABLISHED;
import static io.jrxe.verbs.cm.CmEvent.Type.REJECTED;
import static io.jrxe.verbs.cm.CmEvent.Type.TIMEWAIT_EXIT;
import static io.jrxe.verbs.cm.CmEvent.Type.UNREACHABLE;
import static io.jrxe.wire.cm.CmType.DREP;
import static io.jrxe.wire.cm.CmType.DREQ;
import static io.jrxe.wire.cm.CmType.REJ;
import static io.jrxe.wire.cm.CmType.REQ;
import static io.jrxe.wire.cm.CmType.RTU;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.fault.FaultRule;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.cm.CmType;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LossTest extends TwoNodes {
    private static final int ALWAYS = 1000;

    @Test
    void anUnansweredRequestIsTried16Times() {
        a.lose(REQ, ALWAYS);
        a.connect(b, DEFAULTS);

        CmEvent event = a.expect(UNREACHABLE);
        assertThat(event.status()).isEqualTo(-110);
        assertThat(event.explanation()).contains("REQ in 16 tries");
        assertThat(a.news()).hasSize(17).containsOnly("REQ", "REJ 4").endsWith("REJ 4");
        assertThat(a.device.counter(Counter.CM_RETRANSMITS)).isEqualTo(15);
    }

    @Test
    void aSlowAcceptorSendsAnMraThatOutlastsTheRetries() {
        a.connect(b, DEFAULTS.maxCmRetries(1));
        fabric.advance(Duration.ofSeconds(60));
        b.acceptNext(DEFAULTS);

        assertThat(a.events()).containsExactly(ESTABLISHED);
        assertThat(b.events()).containsExactly(ESTABLISHED);
        assertThat(a.news()).containsExactly("REQ", "REQ", "RTU");
        assertThat(b.news()).containsExactly("MRA", "REP");
    }

    @Test
    void anAcceptorThatNeverAnswersCannotHoldTheConnectorForEver() {
        a.connect(b, DEFAULTS);
        a.expect(UNREACHABLE);
        CmId server = b.expect(CONNECT_REQUEST).id();

        assertThat(b.expect(REJECTED).status()).isEqualTo(4);
        assertRefused(() -> b.withQp(server).accept(DEFAULTS), Errno.EINVAL, "reason 4");
    }

    @Test
    void aRejectedRequestIsNotNewHoweverLateItsRepeatsGetThrough() {
        a.connect(b, DEFAULTS);
        fabric.advance(Duration.ofSeconds(5)); // the MRA puts 69 s between the repeats
        b.lose(REJ, 10);
        b.expect(CONNECT_REQUEST).id().reject(filled(148));

        assertThat(a.expect(REJECTED).privateData()).isEqualTo(filled(148));
        assertThat(b.events()).isEmpty();
    }

    @Test
    void aLostRtuIsSentAgainForTheRepeatedReply() {
        a.lose(RTU, 1);
        CmId client = a.connect(b, DEFAULTS);
        CmId server = b.acceptNext(DEFAULTS);
        a.expect(ESTABLISHED);
        assertDataFlows(qp(client), qp(server));
        b.expect(ESTABLISHED);

        assertThat(a.news()).containsExactly("REQ", "RTU", "RTU");
        assertThat(a.events()).isEmpty();
    }

    @Test
    void notifyStandsInForTheRtu() {
        a.lose(RTU, ALWAYS);
        a.connect(b, DEFAULTS);
        b.acceptNext(DEFAULTS).notifyEstablished();
        fabric.advance(Duration.ofMinutes(5));

        assertThat(b.events()).containsExactly(ESTABLISHED);
        assertThat(b.news()).containsExactly("REP");
    }

    @Test
    void anAcceptorThatGivesUpTellsTheConnector() {
        a.lose(RTU, ALWAYS);
        a.connect(b, DEFAULTS);
        b.acceptNext(DEFAULTS);

        assertThat(b.expect(UNREACHABLE).explanation()).contains("REP in 16 tries");
        assertThat(a.events()).containsExactly(ESTABLISHED, REJECTED);
    }

    @Test
    void anAcceptorMayDisconnectWhileTheRtuIsMissing() {
        a.lose(RTU, 1);
        a.connect(b, DEFAULTS);
        CmId server = b.acceptNext(DEFAULTS);
        a.expect(ESTABLISHED);
        server.disconnect();
        assertThat(qp(server).state()).isEqualTo(QpState.ERR);

        a.expect(DISCONNECTED).id().disconnect();
        assertThat(b.events()).containsExactly(ESTABLISHED, DISCONNECTED);
    }

    @Test
    void duplicatesOfEveryMessageChangeNothing() {
        fabric.inject(FaultRule.duplicate());
        CmId client = a.connect(b, DEFAULTS);
        b.acceptNext(DEFAULTS);
        a.expect(ESTABLISHED);
        client.disconnect();
        b.expect(ESTABLISHED);
        b.expect(DISCONNECTED).id().disconnect();
        fabric.advance(Duration.ofMinutes(5));

        assertThat(a.events()).containsExactly(DISCONNECTED, TIMEWAIT_EXIT);
        assertThat(b.events()).containsExactly(TIMEWAIT_EXIT);
    }

    @Test
    void aLostDrepIsSentAgainAfterTheTimeWait() {
        Ends ends = connected();
        b.lose(DREP, 1);
        ends.client().disconnect();
        b.expect(DISCONNECTED).id().disconnect();

        assertThat(a.expect(DISCONNECTED).status()).isZero();
        assertThat(b.news()).containsExactly("DREP", "DREP");
        assertThat(b.events()).containsExactly(TIMEWAIT_EXIT);
    }

    @Test
    void anUnansweredDisconnectEndsAllTheSame() {
        Ends ends = connected();
        a.lose(DREQ, ALWAYS);
        ends.client().disconnect();

        assertThat(a.expect(DISCONNECTED).status()).isEqualTo(-110);
        a.expect(TIMEWAIT_EXIT);
        assertThat(a.news()).hasSize(16);
    }

    @Test
    void aQpThatTurnsUpAgainEndsItsStaleConnection() {
        Ends ends = connected();
        CmId again = a.route(PortSpace.TCP, b);
        again.connect(DEFAULTS.qpNumber(qp(ends.client()).qpNumber()));

        assertThat(b.news()).containsExactly("DREQ", "REJ 10");
        assertThat(a.events()).containsExactly(DISCONNECTED, REJECTED);
        ends.client().close();
        assertThat(b.events()).containsExactly(DISCONNECTED);
    }

    @Test
    void aClosedIdDoesNotHoldThePeersQpWhileItsDreqIsUnanswered() {
        Ends ends = connected();
        b.lose(CmType.DREQ, 16);
        ends.server().close();
        a.route(PortSpace.TCP, b).connect(DEFAULTS.qpNumber(qp(ends.client()).qpNumber()));

        assertThat(b.events()).containsExactly(CmEvent.Type.CONNECT_REQUEST);
    }

    @Test
    void aRequestBeyondTheBacklogSucceedsWhenItIsRepeated() {
        listener.close();
        b.listen(PortSpace.TCP, 1);
        a.connect(b, DEFAULTS);
        a.connect(b, DEFAULTS);
        fabric.advance(Node.MOMENT);
        assertThat(b.device.counter(Counter.DROP_CM_BACKLOG)).isEqualTo(1);

        b.acceptNext(DEFAULTS);
        assertThat(b.events()).containsExactly(ESTABLISHED);
        b.acceptNext(DEFAULTS);
        assertThat(a.events()).containsExactly(ESTABLISHED, ESTABLISHED);
    }

    @Test
    void aRequestLeavesTheBacklogWhenItIsRead() {
        listener.close();
        b.listen(PortSpace.TCP, 1);
        a.connect(b, DEFAULTS);
        assertThat(b.events()).containsExactly(CmEvent.Type.CONNECT_REQUEST);

        a.connect(b, DEFAULTS);

        assertThat(b.events()).containsExactly(CmEvent.Type.CONNECT_REQUEST);
        assertThat(b.device.counter(Counter.DROP_CM_BACKLOG)).isZero();
    }
}
