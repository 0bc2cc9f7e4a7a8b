package io.jrxe.engine.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.UdDestination;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.cm.ConnParam;
import io.jrxe.verbs.cm.Connection;
import io.jrxe.verbs.cm.Listener;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The connection manager and datagrams on every fabric, which on UDP includes finding the peer's port. */
class MiddlewareTest {
    @ParameterizedTest
    @EnumSource
    void connectsSendsAndDisconnects(Ends.Kind kind) {
        try (Ends ends = new Ends(kind, 64);
                Listener listener = Listener.listen(ends.b.device, 0);
                Connection client = Connection.to(
                                listener.address(),
                                ends.b.device.queryPort().udpPort(),
                                ends.a.pd,
                                QpInit.rc(ends.a.cq))
                        .connect(ConnParam.defaults()
                                .privateData(new byte[] {42})
                                .initiatorDepth(3)
                                .responderResources(5));
                Connection server = listener.getRequest(ends.b.pd, QpInit.rc(ends.b.cq), Ends.PATIENCE)) {
            server.qp().postRecv(RecvWr.of(1, ends.b.region.sge()));
            server.accept();
            client.awaitEstablished(Ends.PATIENCE)
                    .qp()
                    .postSend(SendWr.send(2, ends.a.region.sge()).signaled());

            assertThat(server.peerPrivateData()).hasSize(56).startsWith(42, 0);
            assertThat(server.qp().query())
                    .extracting(QpAttributes::maxDestRdAtomic, QpAttributes::maxRdAtomic)
                    .containsExactly(3, 5);
            assertThat(ends.b.next().wrId()).isEqualTo(1);
            assertThat(ends.a.next().wrId()).isEqualTo(2);

            client.disconnect();
            assertThat(server.awaitDisconnected(Ends.PATIENCE)).isTrue();
            assertThat(client.awaitDisconnected(Ends.PATIENCE)).isTrue();
            assertThat(server.qp().state()).isEqualTo(QpState.ERR);
        }
    }

    @ParameterizedTest
    @EnumSource
    void answersADatagramAtItsSource(Ends.Kind kind) {
        try (Ends ends = new Ends(kind, 256)) {
            QueuePair asker = ends.a.pd.createQp(QpInit.ud(ends.a.cq));
            QueuePair echo = ends.b.pd.createQp(QpInit.ud(ends.b.cq));
            asker.activate(7);
            echo.activate(7);
            asker.postRecv(RecvWr.of(1, ends.a.region.sge(100, 140)));
            echo.postRecv(RecvWr.of(2, ends.b.region.sge()));
            UdDestination there =
                    new UdDestination(ends.a.pd.createAh(echo.endpoint().address()), echo.qpNumber(), 7);
            asker.postSend(SendWr.send(3, ends.a.region.sge(0, 100)).to(there));

            WorkCompletion question = ends.b.next();
            UdDestination back = new UdDestination(
                    ends.b.pd.createAh(question.source().orElseThrow()), question.sourceQpNumber(), 7);
            echo.postSend(SendWr.send(4, ends.b.region.sge(40, 100)).to(back));

            assertThat(ends.a.next().byteLength()).isEqualTo(140);
            assertThat(ends.a.bytes.slice(140, 100)).isEqualTo(ends.a.bytes.slice(0, 100));
        }
    }
}
