package io.jrxe.engine.cm;

import static io.jrxe.verbs.cm.CmEvent.Type.ESTABLISHED;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnParam;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;

/** A connects and B listens. After any test the fabric must fall idle. */
abstract class TwoNodes {
    static final ConnParam DEFAULTS = Node.DEFAULTS;

    final InProcessFabric fabric = InProcessFabric.virtualTime();
    final Node a = new Node(fabric);
    final Node b = new Node(fabric);
    final CmId listener = b.listen();

    record Ends(CmId client, CmId server) {}

    static QueuePair qp(CmId id) {
        return id.qp().orElseThrow();
    }

    static byte[] filled(int length) {
        byte[] data = new byte[length];
        Arrays.fill(data, (byte) length);
        return data;
    }

    /** Leaves no unread event and no news. */
    Ends connected(ConnParam request, ConnParam answer) {
        Ends ends = new Ends(a.connect(b, request), b.acceptNext(answer));
        a.expect(ESTABLISHED);
        b.expect(ESTABLISHED);
        assertThat(a.news()).containsExactly("REQ", "RTU");
        assertThat(b.news()).containsExactly("REP");
        return ends;
    }

    Ends connected() {
        return connected(DEFAULTS, DEFAULTS);
    }

    void assertDataFlows(QueuePair fromA, QueuePair toB) {
        ByteBuffer target = ByteBuffer.allocate(8);
        toB.postRecv(RecvWr.of(1, b.pd.regMr(target, Access.LOCAL_WRITE).sge()));
        fromA.postSend(
                SendWr.send(2, a.pd.regMr(ByteBuffer.wrap(filled(8))).sge()).signaled());
        assertThat(a.cq.await(Node.MOMENT).status()).isEqualTo(WcStatus.SUCCESS);
        assertThat(b.cq.await(Node.MOMENT).status()).isEqualTo(WcStatus.SUCCESS);
        assertThat(target.array()).isEqualTo(filled(8));
    }

    @AfterEach
    void noTimerRunsForEver() {
        assertThat(fabric.runUntilIdle(Duration.ofHours(1))).isTrue();
    }
}
