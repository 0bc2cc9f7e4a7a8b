package io.jrxe.engine.cm;

import static io.jrxe.verbs.cm.CmEvent.Type.ADDR_RESOLVED;
import static io.jrxe.verbs.cm.CmEvent.Type.DISCONNECTED;
import static io.jrxe.verbs.cm.CmEvent.Type.ESTABLISHED;
import static io.jrxe.verbs.cm.CmEvent.Type.REJECTED;
import static io.jrxe.verbs.cm.CmEvent.Type.ROUTE_RESOLVED;
import static io.jrxe.wire.cm.CmField.CA_GUID;
import static io.jrxe.wire.cm.CmField.FLOW_LABEL;
import static io.jrxe.wire.cm.CmField.LOCAL_COMM_ID;
import static io.jrxe.wire.cm.CmField.QPN;
import static io.jrxe.wire.cm.CmField.REMOTE_COMM_ID;
import static io.jrxe.wire.cm.CmField.REQUEST_ID;
import static io.jrxe.wire.cm.CmField.STARTING_PSN;
import static io.jrxe.wire.cm.CmType.REP;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnParam;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmView;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Our messages, their order and their timing beside those of Linux. */
class KernelAgreementTest {
    /** What each end is free to choose. */
    private static final List<CmField> FREE =
            List.of(LOCAL_COMM_ID, REMOTE_COMM_ID, REQUEST_ID, CA_GUID, STARTING_PSN, FLOW_LABEL, QPN);

    private static final ConnParam RPING = Node.DEFAULTS.responderResources(1).initiatorDepth(1);

    private final InProcessFabric fabric = InProcessFabric.virtualTime();
    private final Node a = ScriptedPeer.nodeAt(fabric, Captured.A);
    private final Node b = ScriptedPeer.nodeAt(fabric, Captured.B);

    @Test
    void aWholeConnectionHasTheKernelsBytes() {
        b.listen();
        CmId client = ask(a, b, PortSpace.TCP, 0xD350);
        CmId server = b.acceptNext(RPING);
        a.expect(ESTABLISHED);
        client.disconnect();
        b.expect(ESTABLISHED);
        b.expect(DISCONNECTED);
        server.disconnect();
        a.expect(DISCONNECTED);

        assertSent(a, Captured.REQUEST, Captured.READY, Captured.DISCONNECT);
        assertSent(b, Captured.REPLY, Captured.DISCONNECT_REPLY);
        assertThat(Stream.concat(a.sent.stream(), b.sent.stream())
                        .map(packet -> Node.message(packet.datagram()).transactionId()))
                .containsOnly(a.last().transactionId());
    }

    @Test
    void aRequestOverIpv6HasTheKernelsBytes() {
        Node client = ScriptedPeer.nodeAt(fabric, Captured.A_IPV6);
        Node server = ScriptedPeer.nodeAt(fabric, Captured.B_IPV6);
        server.listen();
        ask(client, server, PortSpace.TCP, 0xB13B);
        server.acceptNext(RPING);
        client.expect(ESTABLISHED);
        server.expect(ESTABLISHED);

        assertSent(client, Captured.REQUEST_IPV6, Captured.READY);
    }

    @Test
    void aLookupHasTheKernelsBytes() {
        b.listen(PortSpace.UDP, 0);
        ask(a, b, PortSpace.UDP, 0x9213);
        b.acceptNext(Node.DEFAULTS);
        a.expect(ESTABLISHED);

        assertSent(a, Captured.LOOKUP);
        assertSent(b, Captured.LOOKUP_REPLY);
    }

    @Test
    void theKernelsRequestForNobodyDrawsTheKernelsRejectionExactly() {
        ScriptedPeer peer = new ScriptedPeer();
        peer.send(Captured.REQUEST_FOR_NOBODY.bytes());

        assertThat(peer.real.news()).containsExactly("REJ 8");
        assertThat(payload(peer.real.sent.get(0))).isEqualTo(Captured.REJECTION.bytes());
    }

    @Test
    void noListenerEndsARequestAtOnce() {
        a.connect(b, RPING);

        CmEvent event = a.expect(REJECTED);
        assertThat(event.status()).isEqualTo(8);
        assertThat(event.explanation()).contains("nothing listens");
        assertThat(fabric.runUntilIdle(Node.MOMENT)).isTrue();
        assertThat(a.news()).containsExactly("REQ");
        assertThat(b.news()).containsExactly("REJ 8");
    }

    @Test
    void theKernelsRequestAndReplySetUpTheQp() {
        ScriptedPeer client = new ScriptedPeer();
        client.real.listen();
        client.send(Captured.REQUEST.bytes());
        CmId accepted = client.real.acceptNext(Node.DEFAULTS);
        assertThat(accepted.peerAddress().orElseThrow().getPort()).isEqualTo(0xD350);
        assertTerms(accepted, 0xDCFACA, client.real.last().get(STARTING_PSN));

        ScriptedPeer server = new ScriptedPeer(Captured.B, Captured.A);
        CmId asking = server.real.connect(server.standIn, Node.DEFAULTS);
        CmView request = server.real.last();
        byte[] reply = Captured.REPLY.bytes();
        ScriptedPeer.view(reply).set(REMOTE_COMM_ID, request.get(LOCAL_COMM_ID));
        server.send(reply);
        server.real.expect(ESTABLISHED);
        assertTerms(asking, 0xCB5734, request.get(STARTING_PSN));
    }

    @Test
    void aLostReplyIsRepeatedAfter4point3SecondsAndTheRequestIsNot() {
        b.listen();
        b.lose(REP, 1);
        a.connect(b, RPING);
        b.acceptNext(RPING);
        a.expect(ESTABLISHED);
        b.expect(ESTABLISHED);

        assertThat(a.news()).containsExactly("REQ", "RTU");
        assertThat(b.news()).containsExactly("REP", "REP");
        assertThat(b.millisBetween(0, 1)).isEqualTo(4295);
        assertThat(payload(b.sent.get(1))).isEqualTo(payload(b.sent.get(0)));
    }

    private static void assertTerms(CmId id, int sendPsn, long receivePsn) {
        QpAttributes qp = id.qp().orElseThrow().query();
        assertThat(List.of(qp.sqPsn(), qp.rqPsn(), qp.destQpNumber()))
                .containsExactly(sendPsn, (int) receivePsn, ScriptedPeer.QP);
        assertThat(List.of(
                        qp.maxRdAtomic(),
                        qp.maxDestRdAtomic(),
                        qp.timeout(),
                        qp.minRnrTimer(),
                        qp.retryCount(),
                        qp.rnrRetry()))
                .containsExactly(1, 1, 17, 0, 7, 7);
        assertThat(qp.pathMtu()).isEqualTo(Mtu.MTU_1024);
    }

    private static CmId ask(Node from, Node to, PortSpace space, int sourcePort) {
        CmId id = from.channel.createId(space);
        id.bind(sourcePort);
        id.resolveAddress(to.address());
        id.resolveRoute();
        from.withQp(id).connect(RPING);
        from.expect(ADDR_RESOLVED);
        from.expect(ROUTE_RESOLVED);
        return id;
    }

    private static void assertSent(Node node, Captured... expected) {
        assertThat(node.sent.stream().map(packet -> fixedPart(payload(packet))).toList())
                .isEqualTo(Stream.of(expected)
                        .map(message -> fixedPart(message.bytes()))
                        .toList());
    }

    private static String fixedPart(byte[] mad) {
        CmView view = ScriptedPeer.view(mad);
        FREE.stream().filter(field -> field.isIn(view.type())).forEach(field -> view.set(field, 0));
        Arrays.fill(mad, 8, 16, (byte) 0); // the transaction id
        return HexFormat.of().formatHex(mad);
    }

    private static byte[] payload(TraceEvent.PacketSent packet) {
        PacketView view = packet.datagram().view();
        return Arrays.copyOfRange(
                packet.datagram().bytes(), view.payloadOffset(), view.payloadOffset() + view.payloadLength());
    }
}
