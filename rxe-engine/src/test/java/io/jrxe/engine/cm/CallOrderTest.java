package io.jrxe.engine.cm;

import static io.jrxe.engine.kit.Refusals.assertRefused;
import static io.jrxe.verbs.cm.CmEvent.Type.ADDR_ERROR;
import static io.jrxe.verbs.cm.CmEvent.Type.ADDR_RESOLVED;
import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_REQUEST;
import static io.jrxe.verbs.cm.CmEvent.Type.ESTABLISHED;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.PortSpace;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CallOrderTest extends TwoNodes {
    @Test
    void aFreshIdRefusesWhatComesLater() {
        CmId id = a.channel.createId(PortSpace.TCP);
        List<Runnable> calls = List.of(
                id::resolveRoute,
                () -> id.connect(DEFAULTS),
                () -> id.accept(DEFAULTS),
                () -> id.reject(filled(0)),
                id::disconnect,
                id::establish,
                id::notifyEstablished);

        calls.forEach(call -> assertRefused(call, Errno.EINVAL, "is IDLE"));
        id.close();
        id.close();
        calls.forEach(call -> assertRefused(call, Errno.EBADF, "closed"));
    }

    @Test
    void aListenerOnlyListens() {
        Stream.<Runnable>of(
                        () -> listener.bind(1),
                        () -> listener.listen(1),
                        () -> listener.resolveAddress(a.address()),
                        () -> listener.accept(DEFAULTS))
                .forEach(call -> assertRefused(call, Errno.EINVAL, "is LISTENING"));
    }

    @Test
    void aConnectionRefusesCallsOutOfTurnAndGoesOn() {
        CmId client = a.connect(b, DEFAULTS);
        Stream.<Runnable>of(
                        () -> client.accept(DEFAULTS),
                        () -> client.reject(filled(0)),
                        client::disconnect,
                        client::establish,
                        client::notifyEstablished)
                .forEach(call -> assertRefused(call, Errno.EINVAL, "in REQ_SENT"));
        assertRefused(() -> client.connect(DEFAULTS), Errno.EINVAL);

        CmId server = b.expect(CONNECT_REQUEST).id();
        assertRefused(() -> server.accept(DEFAULTS), Errno.EINVAL, "createQp");
        assertRefused(() -> server.createQp(b.pd, QpInit.ud(b.cq)), Errno.EINVAL, "needs RC");
        assertRefused(() -> a.withQp(server), Errno.EINVAL, "does not belong");
        b.withQp(server);
        assertRefused(() -> b.withQp(server), Errno.EINVAL, "already has");
        assertRefused(server::disconnect, Errno.EINVAL, "in REQ_RECEIVED");
        server.accept(DEFAULTS);
        assertRefused(() -> server.accept(DEFAULTS), Errno.EINVAL, "in REP_SENT");

        a.expect(ESTABLISHED);
        assertDataFlows(qp(client), qp(server));
    }

    @Test
    void aPortBelongsToOneIdOfItsSpace() {
        CmId id = b.channel.createId(PortSpace.TCP);
        assertRefused(() -> id.bind(Node.PORT), Errno.EADDRINUSE, "7174");
        assertRefused(() -> id.bind(65_536), Errno.EINVAL, "65536");
        assertRefused(() -> id.listen(-1), Errno.EINVAL, "backlog");
        b.channel.createId(PortSpace.UDP).bind(Node.PORT);
        listener.close();
        id.bind(Node.PORT);

        assertThat(id.localAddress()).isEqualTo(b.address());
    }

    @Test
    void anAddressThatNobodyHasCanBeCorrected() {
        CmId id = a.channel.createId(PortSpace.TCP);
        assertRefused(() -> id.resolveAddress(InetSocketAddress.createUnresolved("server", 1)), Errno.EINVAL, "server");
        assertRefused(
                () -> id.resolveAddress(new InetSocketAddress(Captured.B_IPV6.toInetAddress(), 1)), Errno.ENETUNREACH);
        id.resolveAddress(new InetSocketAddress(Captured.B.toInetAddress(), 1));
        assertThat(a.expect(ADDR_ERROR).status()).isEqualTo(-113);

        id.resolveAddress(b.address());
        a.expect(ADDR_RESOLVED);
    }
}
