package io.jrxe.engine.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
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
