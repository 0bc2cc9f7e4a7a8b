package io.jrxe.engine.cm;

import static io.jrxe.engine.kit.Refusals.assertRefused;
import static io.jrxe.wire.cm.CmType.RTU;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.fault.FaultRule;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.cm.Connection;
import io.jrxe.verbs.cm.Listener;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ShortFormTest extends TwoNodes {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private final Listener service = Listener.listen(b.device, 0);
    private final Connection client = Connection.to(service.address(), a.pd, QpInit.rc(a.cq));

    @Test
    void oneThreadPlaysBothEnds() {
        client.connect(DEFAULTS.privateData(filled(56)));
        Connection server = request().accept(DEFAULTS.privateData(filled(196)));
        client.awaitEstablished(TIMEOUT);
        assertDataFlows(client.qp(), server.qp());
        assertThat(server.awaitDisconnected(TIMEOUT)).isFalse();
        client.disconnect();

        assertThat(server.awaitDisconnected(TIMEOUT)).isTrue();
        assertThat(client.awaitDisconnected(TIMEOUT)).isTrue();
        assertThat(server.peerPrivateData()).isEqualTo(filled(56));
        assertThat(client.peerPrivateData()).isEqualTo(filled(196));
        assertThat(server.qp().state()).isEqualTo(QpState.ERR);
    }

    @Test
    void aRejectionEndsBothEnds() {
        client.connect();
        Connection server = request();
        server.reject(filled(148));

        assertRefused(() -> client.awaitEstablished(TIMEOUT), Errno.ECONNREFUSED, "reason 28");
        assertThat(client.peerPrivateData()).isEqualTo(filled(148));
        assertThat(server.awaitDisconnected(Duration.ZERO)).isTrue();
    }

    @Test
    void aWaitKeepsItsTimeoutThoughTheConnectionComesUpMeanwhile() {
        a.lose(RTU, 1);
        client.connect();
        Connection server = request().accept();
        Duration start = fabric.now();

        assertThat(server.awaitDisconnected(TIMEOUT)).isFalse();
        assertThat(fabric.now().minus(start)).isEqualTo(TIMEOUT);
        server.awaitEstablished(Duration.ZERO);
    }

    @Test
    void aTimedOutWaitCanBeRepeated() {
        assertRefused(this::request, Errno.ETIMEDOUT, "no connection request");
        client.connect();
        assertRefused(() -> client.awaitEstablished(TIMEOUT), Errno.ETIMEDOUT);
        request().accept();

        assertThat(client.awaitEstablished(TIMEOUT).qp().state()).isEqualTo(QpState.RTS);
    }

    @Test
    void aRemovalEndsEveryWait() {
        client.connect();
        Connection server = request().accept();
        client.awaitEstablished(TIMEOUT).disconnect();
        fabric.advance(Node.MOMENT);
        b.device.inject(FaultRule.remove());

        assertThat(server.awaitDisconnected(TIMEOUT)).isTrue();
        assertRefused(this::request, Errno.ENODEV);
        assertRefused(this::request, Errno.ENODEV);
        server.close();
        service.close();
    }

    private Connection request() {
        return service.getRequest(b.pd, QpInit.rc(b.cq), TIMEOUT);
    }
}
