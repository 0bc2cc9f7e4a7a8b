package io.jrxe.engine.cm;

import static io.jrxe.engine.kit.Refusals.assertRefused;
import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_REQUEST;
import static io.jrxe.verbs.cm.CmEvent.Type.ESTABLISHED;
import static io.jrxe.verbs.cm.CmEvent.Type.UNREACHABLE;
import static io.jrxe.wire.cm.CmType.SIDR_REP;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.PortSpace;
import org.junit.jupiter.api.Test;

/** SIDR. */
class LookupTest extends TwoNodes {
    @Test
    void theAnswerSaysWhereDatagramsGoEvenIfItIsLostOnce() {
        b.listen(PortSpace.UDP, 0);
        b.lose(SIDR_REP, 1);
        CmId client = a.withQp(a.route(PortSpace.UDP, b));
        assertRefused(() -> client.connect(DEFAULTS.privateData(filled(181))), Errno.EINVAL, "180");
        client.connect(DEFAULTS.privateData(filled(180)));
        CmEvent request = b.expect(CONNECT_REQUEST);
        CmId server = b.withQp(request.id());
        assertRefused(() -> server.accept(DEFAULTS.privateData(filled(137))), Errno.EINVAL, "136");
        server.accept(DEFAULTS.privateData(filled(136)));
        CmEvent answer = a.expect(ESTABLISHED);

        assertThat(request.privateData()).isEqualTo(filled(180));
        assertThat(answer.privateData()).isEqualTo(filled(136));
        assertThat(answer.datagramPeer())
                .contains(new CmEvent.DatagramPeer(
                        AddressVector.to(b.device.gids().get(0)), qp(server).qpNumber(), 0x0123_4567));
        assertThat(qp(server).query().qkey()).isEqualTo(0x0123_4567);
        assertThat(qp(server).state()).isEqualTo(QpState.RTS);
        assertThat(b.events()).isEmpty();
        assertRefused(client::disconnect, Errno.EINVAL, "no connection");
        assertRefused(() -> server.accept(DEFAULTS), Errno.EINVAL, "no request");
    }

    @Test
    void eachFailureHasItsStatus() {
        a.route(PortSpace.UDP, b).connect(DEFAULTS);
        assertThat(a.expect(UNREACHABLE).status()).as("only a TCP listener").isEqualTo(1);

        b.listen(PortSpace.UDP, 0);
        a.route(PortSpace.UDP, b).connect(DEFAULTS);
        b.expect(CONNECT_REQUEST).id().close();
        assertThat(a.expect(UNREACHABLE).status()).isEqualTo(2);

        a.route(PortSpace.UDP, b).connect(DEFAULTS);
        assertThat(a.expect(UNREACHABLE).status()).isEqualTo(-110);
        assertThat(b.events()).containsExactly(CONNECT_REQUEST);
    }
}
