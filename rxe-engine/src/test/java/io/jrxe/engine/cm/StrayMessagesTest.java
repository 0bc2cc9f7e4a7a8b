package io.jrxe.engine.cm;

import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_ERROR;
import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_REQUEST;
import static io.jrxe.verbs.cm.CmEvent.Type.DISCONNECTED;
import static io.jrxe.verbs.cm.CmEvent.Type.ESTABLISHED;
import static io.jrxe.verbs.cm.CmEvent.Type.UNREACHABLE;
import static io.jrxe.wire.cm.CmField.ACK_TIMEOUT;
import static io.jrxe.wire.cm.CmField.INITIATOR_DEPTH;
import static io.jrxe.wire.cm.CmField.LOCAL_CM_TIMEOUT;
import static io.jrxe.wire.cm.CmField.LOCAL_COMM_ID;
import static io.jrxe.wire.cm.CmField.QPN;
import static io.jrxe.wire.cm.CmField.REMOTE_COMM_ID;
import static io.jrxe.wire.cm.CmField.REMOTE_QPN;
import static io.jrxe.wire.cm.CmField.REQUEST_ID;
import static io.jrxe.wire.cm.CmType.DREP;
import static io.jrxe.wire.cm.CmType.DREQ;
import static io.jrxe.wire.cm.CmType.MRA;
import static io.jrxe.wire.cm.CmType.REJ;
import static io.jrxe.wire.cm.CmType.REP;
import static io.jrxe.wire.cm.CmType.RTU;
import static io.jrxe.wire.cm.CmType.SIDR_REP;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.Counter;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmView;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StrayMessagesTest {
    private final ScriptedPeer peer = new ScriptedPeer();
    private final Node node = peer.real;
    private final CmId listener = node.listen();

    @ParameterizedTest
    @CsvSource({
        "SERVICE_ID,17177607,8",
        "SERVICE_ID,7174,8",
        "TRANSPORT_TYPE,1,9",
        "TRANSPORT_TYPE,3,9",
        "PATH_MTU,0,26",
        "PATH_MTU,4,26",
        "PATH_MTU,15,26"
    })
    void aRequestWithABadFieldIsRejected(CmField field, long value, int reason) {
        byte[] request = ScriptedPeer.request(0);
        ScriptedPeer.view(request).set(field, value);

        assertRejected(request, reason);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "class version,2,31",
        "sender's GID,95,12",
        "receiver's GID,111,12",
        "IP header version,164,8",
        "IP version,165,8"
    })
    void aRequestWithABadByteIsRejected(String name, int offset, int reason) {
        byte[] request = ScriptedPeer.request(0);
        request[offset] = 0x66;

        assertRejected(request, reason);
    }

    @Test
    void whatIsNoCmMessageIsCounted() {
        for (int offset : new int[] {0, 1, 3, 17}) { // base version, class, method, attribute
            byte[] request = ScriptedPeer.request(0);
            request[offset] = 0x66;
            peer.send(request);
        }
        for (int length : new int[] {0, 24, 252, 260}) {
            peer.send(Arrays.copyOf(ScriptedPeer.request(0), length));
        }
        peer.send(ScriptedPeer.request(0), 1);

        assertThat(node.device.counter(Counter.DROP_CM_MALFORMED)).isEqualTo(8);
        assertThat(node.device.counter(Counter.DROP_BAD_QKEY)).isEqualTo(1);
        assertThat(node.news()).isEmpty();
        assertThat(node.events()).isEmpty();
    }

    @Test
    void messagesForNoConnectionAreAnsweredOnlyIfTheirSenderWaits() {
        Stream.of(MRA, REJ, REP, RTU, DREQ, DREP, SIDR_REP).forEach(type -> peer.send(type, 5));

        assertThat(node.news()).containsExactly("REJ 6", "DREP");
        assertThat(node.device.counter(Counter.DROP_CM_UNEXPECTED)).isEqualTo(5);
    }

    @Test
    void aConnectionIgnoresWhatIsNotForItAndCountsIt() {
        peer.send(ScriptedPeer.request(0));
        node.acceptNext(Node.DEFAULTS);
        long id = node.last().get(LOCAL_COMM_ID);
        peer.send(RTU, id);

        peer.send(ScriptedPeer.request(0));
        Stream.of(MRA, REP, RTU, DREP).forEach(type -> peer.send(type, id));
        peer.send(ScriptedPeer.message(SIDR_REP, 0, view -> view.set(REQUEST_ID, id)));
        peer.send(ScriptedPeer.message(DREQ, id, view -> view.set(REMOTE_QPN, 99)));
        peer.send(ScriptedPeer.message(DREQ, id, view -> view.set(LOCAL_COMM_ID, 1)));
        peer.send(ScriptedPeer.message(REJ, id, view -> view.set(LOCAL_COMM_ID, 1)));

        assertThat(node.device.counter(Counter.DROP_CM_UNEXPECTED)).isEqualTo(9);
        assertThat(node.news()).containsExactly("REP");
        assertThat(node.events()).containsExactly(ESTABLISHED);
    }

    @Test
    void aReplyThatTakesMoreThanWasOfferedIsRejected() {
        node.connect(peer.standIn, Node.DEFAULTS.responderResources(2));
        peer.send(ScriptedPeer.message(
                REP, node.last().get(LOCAL_COMM_ID), view -> view.set(QPN, 9).set(INITIATOR_DEPTH, 3)));

        assertThat(node.events()).containsExactly(CONNECT_ERROR);
        assertThat(node.news()).containsExactly("REQ", "REJ 27");
    }

    @Test
    void aLateCopyOfTheReplyDoesNotSpoilADisconnect() {
        node.connect(peer.standIn, Node.DEFAULTS);
        long id = node.last().get(LOCAL_COMM_ID);
        byte[] reply = ScriptedPeer.message(REP, id, view -> view.set(QPN, 9));
        peer.send(reply);
        peer.send(DREQ, id);
        peer.send(reply);

        assertThat(node.events()).containsExactly(ESTABLISHED, DISCONNECTED);
        assertThat(node.news()).containsExactly("REQ", "RTU");
    }

    @Test
    void anMraNeverShortensTheWait() {
        node.connect(peer.standIn, Node.DEFAULTS);
        peer.send(MRA, node.last().get(LOCAL_COMM_ID));
        peer.fabric.advance(Duration.ofSeconds(4));

        assertThat(node.news()).containsExactly("REQ");
    }

    @Test
    void aPeersTimeoutsAreCapped() {
        byte[] request = ScriptedPeer.request(0);
        ScriptedPeer.view(request).set(LOCAL_CM_TIMEOUT, 31).set(ACK_TIMEOUT, 31);
        peer.send(request);
        node.acceptNext(Node.DEFAULTS);

        assertThat(peer.fabric.runUntilIdle(Duration.ofSeconds(16 * 69))).isTrue();
        assertThat(node.events()).containsExactly(UNREACHABLE);
    }

    @Test
    void anEndedRequestsIdCanServeANewTransaction() {
        byte[] request = ScriptedPeer.request(0);
        peer.send(request);
        node.expect(CONNECT_REQUEST).id().close();
        peer.send(request);
        assertThat(node.news()).containsExactly("REJ 28", "REJ 28");

        request[15]++;
        peer.send(request);
        assertThat(node.events()).containsExactly(CONNECT_REQUEST);
    }

    @Test
    void aFloodForNobodyKeepsNothingButAQueueOfAnswers() {
        listener.close();
        flood(200_000, number -> {});

        assertThat(node.device.counter(Counter.CM_EXCHANGES_BEGUN)).isZero();
        assertThat(node.device.counter(Counter.SENT_PKTS)).isEqualTo(4096);
    }

    @Test
    void aFloodThatNobodyReadsStopsAtTheBacklogEvenIfRequestsAreWithdrawn() {
        flood(200_000, number -> {
            if (number < 2000) {
                peer.send(ScriptedPeer.message(REJ, 0, view -> view.set(LOCAL_COMM_ID, ScriptedPeer.ID + number)));
            }
        });

        assertThat(node.device.counter(Counter.CM_EXCHANGES_BEGUN)).isEqualTo(1024);
        assertThat(node.device.counter(Counter.DROP_CM_BACKLOG)).isEqualTo(200_000 - 1024);
        listener.close();
        assertThat(node.events()).isEmpty();
        node.channel.close();
    }

    @Test
    void onlyTheLatestRejectionsOfAFloodAreRemembered() {
        flood(5000, number -> node.expect(CONNECT_REQUEST).id().close());
        assertThat(node.exchanges()).isZero();

        peer.send(ScriptedPeer.request(5000 - 4096));
        assertThat(node.events()).isEmpty();
        peer.send(ScriptedPeer.request(5000 - 4097));
        assertThat(node.events()).containsExactly(CONNECT_REQUEST);
    }

    private void flood(int requests, Consumer<Integer> afterEach) {
        node.device.removeListener(node.recorder);
        byte[] request = ScriptedPeer.request(0);
        CmView view = ScriptedPeer.view(request);
        for (int number = 0; number < requests; number++) {
            view.set(LOCAL_COMM_ID, ScriptedPeer.ID + number).set(QPN, ScriptedPeer.QP + number);
            peer.send(request);
            afterEach.accept(number);
        }
        assertThat(peer.fabric.runUntilIdle(Duration.ofSeconds(1))).isTrue();
    }

    private void assertRejected(byte[] request, int reason) {
        peer.send(request);

        assertThat(node.news()).containsExactly("REJ " + reason);
        assertThat((int) node.last().get(REMOTE_COMM_ID)).isEqualTo(ScriptedPeer.ID);
        assertThat(node.events()).isEmpty();
        assertThat(node.exchanges()).isZero();
    }
}
