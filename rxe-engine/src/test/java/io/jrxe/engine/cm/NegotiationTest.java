package io.jrxe.engine.cm;

import static io.jrxe.engine.kit.Refusals.assertRefused;
import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_REQUEST;
import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_RESPONSE;
import static io.jrxe.verbs.cm.CmEvent.Type.ESTABLISHED;
import static io.jrxe.verbs.cm.CmEvent.Type.REJECTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.fault.FaultRule;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.PortSpace;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NegotiationTest extends TwoNodes {
    @ParameterizedTest
    @CsvSource({"16,16,16,16", "0,0,0,0", "3,7,7,3", "8,8,2,5", "0,4,4,0", "4,0,0,4", "128,128,128,1"})
    void theAcceptorHasTheLastWordOnDepths(int offeredIrd, int offeredOrd, int ird, int ord) {
        CmId client = a.connect(b, DEFAULTS.responderResources(offeredIrd).initiatorDepth(offeredOrd));
        CmEvent request = b.expect(CONNECT_REQUEST);
        b.withQp(request.id()).accept(DEFAULTS.responderResources(ird).initiatorDepth(ord));
        CmEvent answer = a.expect(ESTABLISHED);

        assertThat(request.listenId()).contains(listener);
        assertThat(request.terms())
                .contains(new CmEvent.Terms(
                        offeredOrd, offeredIrd, 7, 7, false, qp(client).qpNumber()));
        assertThat(answer.terms())
                .contains(new CmEvent.Terms(
                        ord, ird, 7, 7, false, qp(request.id()).qpNumber()));
        assertDepths(request.id(), ird, ord);
        assertDepths(client, ord, ird);
        assertDataFlows(qp(client), qp(request.id()));
    }

    @Test
    void byDefaultAnAcceptorGrantsWhatItsDeviceCan() {
        b.device.inject(FaultRule.limit(Limit.MAX_QP_RD_ATOM, 4));
        Ends ends = connected(DEFAULTS.responderResources(3).initiatorDepth(9), DEFAULTS);

        assertDepths(ends.server(), 4, 3);
        assertDepths(ends.client(), 3, 4);
    }

    @Test
    void theRetryCountIsTheConnectorsAndEachRnrCountIsForTheOtherQp() {
        Ends ends = connected(
                DEFAULTS.retryCount(3)
                        .rnrRetryCount(1)
                        .ackTimeout(12)
                        .pathMtu(Mtu.MTU_512)
                        .trafficClass(96),
                DEFAULTS.retryCount(5).rnrRetryCount(2));

        assertThat(qp(ends.client()).query().rnrRetry()).isEqualTo(2);
        assertThat(qp(ends.server()).query().rnrRetry()).isEqualTo(1);
        for (CmId id : List.of(ends.client(), ends.server())) {
            QpAttributes qp = qp(id).query();
            assertThat(List.of(
                            qp.retryCount(),
                            qp.timeout(),
                            qp.pathMtu().bytes(),
                            qp.addressVector().orElseThrow().trafficClass()))
                    .containsExactly(3, 12, 512, 96);
        }
    }

    @Test
    void aRefusedAcceptChangesNothing() {
        a.connect(b, DEFAULTS.responderResources(2));
        CmId server = b.withQp(b.expect(CONNECT_REQUEST).id());

        assertRefused(() -> server.accept(DEFAULTS.initiatorDepth(3)), Errno.EINVAL, "initiator_depth 3", "2");
        assertRefused(() -> server.accept(DEFAULTS.responderResources(255)), Errno.EINVAL, "255");
        assertRefused(() -> server.accept(DEFAULTS.privateData(filled(197))), Errno.EINVAL, "196");
        assertRefused(() -> server.reject(filled(149)), Errno.EINVAL, "148");
        assertThat(qp(server).state()).isEqualTo(QpState.INIT);
        assertThat(b.news()).isEmpty();

        server.accept(DEFAULTS.privateData(filled(196)));
        assertThat(a.expect(ESTABLISHED).privateData()).isEqualTo(filled(196));
    }

    @Test
    void aRefusedConnectChangesNothing() {
        CmId client = a.withQp(a.route(PortSpace.TCP, b));

        assertRefused(() -> client.connect(DEFAULTS.privateData(filled(57))), Errno.EINVAL, "56");
        assertRefused(() -> client.connect(DEFAULTS.initiatorDepth(255)), Errno.EINVAL, "255");
        assertThat(a.exchanges()).isZero();

        client.connect(DEFAULTS.privateData(filled(56)));
        CmEvent request = b.expect(CONNECT_REQUEST);
        assertThat(request.privateData()).isEqualTo(filled(56));
        assertThat(request.id().peerAddress()).contains(client.localAddress());
        assertThat(request.id().localAddress()).isEqualTo(b.address());
    }

    @Test
    void aRejectionCarriesItsDataAndFlushesTheQp() {
        CmId client = a.connect(b, DEFAULTS.privateData(filled(3)));
        CmEvent request = b.expect(CONNECT_REQUEST);
        request.id().reject(filled(148));
        CmEvent rejection = a.expect(REJECTED);

        assertThat(request.privateData()).isEqualTo(Arrays.copyOf(filled(3), 56));
        assertThat(rejection.status()).isEqualTo(28);
        assertThat(rejection.privateData()).isEqualTo(filled(148));
        assertThat(qp(client).state()).isEqualTo(QpState.ERR);
        assertThat(a.exchanges() + b.exchanges()).isZero();
    }

    @Test
    void bothEndsMayMoveQpsOfTheirOwn() {
        QueuePair ours = a.pd.createQp(QpInit.rc(a.cq));
        QueuePair theirs = b.pd.createQp(QpInit.rc(b.cq));
        CmId client = a.route(PortSpace.TCP, b);
        assertRefused(() -> client.initQpAttr(QpState.RTR), Errno.EINVAL, "only INIT");
        client.connect(DEFAULTS.qpNumber(ours.qpNumber()));
        CmId server = b.expect(CONNECT_REQUEST).id();
        start(theirs, server);
        server.accept(DEFAULTS.qpNumber(theirs.qpNumber()));
        a.expect(CONNECT_RESPONSE);

        // The connector dawdles, so the repeated REP draws an MRA, which stops further repeats.
        fabric.advance(Duration.ofSeconds(30));
        assertThat(a.news()).containsExactly("REQ", "MRA");
        assertThat(b.news()).containsExactly("REP", "REP");
        assertRefused(() -> a.withQp(client), Errno.EINVAL, "another QP");

        start(ours, client);
        client.establish();
        b.expect(ESTABLISHED);
        assertDataFlows(ours, theirs);
        client.close();
        assertThat(ours.state()).isEqualTo(QpState.RTS);
    }

    @Test
    void aConnectorMayRejectTheResponse() {
        CmId client = a.route(PortSpace.TCP, b);
        client.connect(DEFAULTS.qpNumber(99));
        b.acceptNext(DEFAULTS);
        a.expect(CONNECT_RESPONSE);
        client.reject(filled(148));

        assertThat(b.expect(REJECTED).privateData()).isEqualTo(filled(148));
    }

    @Test
    void aDeviceCanConnectToItself() {
        CmId client = b.connect(b, DEFAULTS);
        CmId server = b.acceptNext(DEFAULTS);

        assertThat(b.events()).containsExactly(ESTABLISHED, ESTABLISHED);
        assertThat(qp(client).query().destQpNumber()).isEqualTo(qp(server).qpNumber());
    }

    private static void start(QueuePair qp, CmId id) {
        Stream.of(QpState.INIT, QpState.RTR, QpState.RTS).map(id::initQpAttr).forEach(qp::modify);
    }

    private static void assertDepths(CmId id, int ird, int ord) {
        QpAttributes qp = qp(id).query();
        assertThat(List.of(qp.maxDestRdAtomic(), qp.maxRdAtomic())).containsExactly(ird, ord);
        assertThat(qp.access()).contains(Access.REMOTE_WRITE);
        assertThat(qp.access().contains(Access.REMOTE_READ)).isEqualTo(ird > 0);
        assertThat(qp.access().contains(Access.REMOTE_ATOMIC)).isEqualTo(ird > 0);
    }
}
