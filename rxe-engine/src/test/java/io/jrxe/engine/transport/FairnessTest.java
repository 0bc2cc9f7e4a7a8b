package io.jrxe.engine.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.transport.QueuePairContext;
import io.jrxe.engine.core.transport.config.TransportProfile;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendWr;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** QPs share a link in turns, and so do the two directions of one QP. */
class FairnessTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aShortMessageDoesNotWaitForAnotherQpsLongOne(boolean read) {
        Pair pair = Pair.connected();
        QueuePair second = pair.a.pd.createQp(QpInit.rc(pair.a.cq));
        QueuePair itsPeer = pair.b.pd.createQp(QpInit.rc(pair.b.cq));
        second.connect(itsPeer.endpoint());
        itsPeer.connect(second.endpoint());

        pair.a.post(read ? pair.a.read(1, 100 * 1024) : pair.a.write(1, 100 * 1024));
        second.postSend(read ? pair.a.read(2, 8) : pair.a.write(2, 8));
        pair.run();

        assertThat(pair.a.outcomes()).containsExactly("2 SUCCESS", "1 SUCCESS");
        assertThat((read ? pair.b : pair.a).sent.lines().get(16)).contains("_ONLY");
    }

    @Test
    void fabricMayHoldALoneAckButNotARequestOrReadData() {
        Cores cores = new Cores(40, TransportProfile.STRICT);
        QueuePairContext near = cores.connect(14);
        QueuePairContext far = cores.b.adapter.queuePair(near.settings().destQpNumber());
        Packet packet = new Packet();
        cores.post(near, cores.write(1, 1));
        assertThat(cores.a.adapter.hasOnlyAnAck()).isFalse();
        assertThat(cores.a.adapter.transmit(packet)).isTrue();
        cores.b.adapter.receive(packet);
        assertThat(cores.b.adapter.hasOnlyAnAck()).isTrue();

        cores.post(far, SendWr.send(2));
        assertThat(cores.b.adapter.hasOnlyAnAck()).isFalse();
        assertThat(cores.b.adapter.transmit(packet)).isTrue();
        assertThat(cores.b.adapter.hasOnlyAnAck()).isTrue();

        cores.post(near, cores.read(3, 1));
        assertThat(cores.a.adapter.transmit(packet)).isTrue();
        cores.b.adapter.receive(packet);
        assertThat(cores.b.adapter.hasOnlyAnAck()).isFalse();
    }

    @Test
    void requestsAndReadDataAlternate() {
        RawPeer peer = RawPeer.connected();
        peer.end.post(peer.end.write(1, 3072));

        assertThat(peer.send(peer.read(0, 0, 3072)))
                .containsExactly(
                        "READ_RESPONSE_FIRST 0",
                        "WRITE_FIRST 0",
                        "READ_RESPONSE_MIDDLE 1",
                        "WRITE_MIDDLE 1",
                        "READ_RESPONSE_LAST 2",
                        "WRITE_LAST 2");
    }

    @Test
    void anAckWaitsBehindAtMostEightRequests() {
        RawPeer peer = RawPeer.connected();
        peer.end.post(peer.end.write(1, 20 * 1024));

        assertThat(peer.send(peer.write(0, 8)).indexOf("ACK 0")).isEqualTo(8);
    }
}
