package io.jrxe.engine.cm;

import static io.jrxe.engine.kit.Refusals.assertRefused;
import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_ERROR;
import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_REQUEST;
import static io.jrxe.verbs.cm.CmEvent.Type.DEVICE_REMOVAL;
import static io.jrxe.verbs.cm.CmEvent.Type.DISCONNECTED;
import static io.jrxe.verbs.cm.CmEvent.Type.ESTABLISHED;
import static io.jrxe.verbs.cm.CmEvent.Type.REJECTED;
import static io.jrxe.verbs.cm.CmEvent.Type.TIMEWAIT_EXIT;
import static io.jrxe.verbs.cm.CmEvent.Type.UNREACHABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.fault.FaultRule;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.EventChannel;
import io.jrxe.verbs.cm.PortSpace;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Disconnecting, closing, migrating and removal, at every moment. */
class EndingTest extends TwoNodes {
    @Test
    void aDisconnectFlushesEachQpWhenItsOwnerCallsAndEndsInTimeWait() {
        Ends ends = connected();
        ends.server().disconnect();
        a.expect(DISCONNECTED);
        assertThat(List.of(qp(ends.client()).state(), qp(ends.server()).state()))
                .containsExactly(QpState.RTS, QpState.ERR);

        ends.client().disconnect();
        ends.client().disconnect();
        b.expect(DISCONNECTED);
        Duration disconnected = fabric.now();
        b.expect(TIMEWAIT_EXIT);

        assertThat(fabric.now().minus(disconnected)).isEqualTo(Duration.ofNanos(4096L << 17));
        assertThat(qp(ends.client()).state()).isEqualTo(QpState.ERR);
        assertThat(a.events()).containsExactly(TIMEWAIT_EXIT);
        assertThat(a.news()).containsExactly("DREP");
        assertThat(a.exchanges() + b.exchanges()).isZero();
    }

    @Test
    void crossingDisconnectsAnswerEachOther() {
        Ends ends = connected();
        ends.client().disconnect();
        ends.server().disconnect();
        fabric.advance(Duration.ofMinutes(5));

        for (Node node : List.of(a, b)) {
            assertThat(node.news()).containsExactly("DREQ", "DREP");
            assertThat(node.events()).containsExactly(DISCONNECTED, TIMEWAIT_EXIT);
        }
    }

    @Test
    void closingAConnectorWithdrawsItsRequest() {
        a.connect(b, DEFAULTS).close();

        assertThat(b.events()).containsExactly(CONNECT_REQUEST, REJECTED);
        assertThat(a.exchanges() + b.exchanges()).isZero();
    }

    @Test
    void closingAListenerRejectsOnlyTheRequestsThatWereNotRead() {
        a.connect(b, DEFAULTS);
        a.connect(b, DEFAULTS);
        CmId read = b.expect(CONNECT_REQUEST).id();
        fabric.advance(Node.MOMENT);
        listener.close();
        assertThat(a.events()).containsExactly(REJECTED);

        b.withQp(read).accept(DEFAULTS);
        assertThat(b.events()).containsExactly(ESTABLISHED);
        assertRefused(b.channel::close, Errno.EBUSY, "1 still open");
        read.close();
        b.channel.close();
        assertThat(a.events()).containsExactly(ESTABLISHED, DISCONNECTED);
    }

    @Test
    void closingADeviceDisconnects() {
        connected();
        a.device.close();

        assertThat(b.events()).containsExactly(DISCONNECTED);
    }

    @Test
    void anIdOutlivesItsQp() {
        CmId client = a.withQp(a.route(PortSpace.TCP, b));
        qp(client).close();
        assertThat(client.qp()).isEmpty();
        client.createQp(a.pd, QpInit.rc(a.cq).srq(a.pd.createSrq(4, 1)));
        client.connect(DEFAULTS);
        CmEvent request = b.expect(CONNECT_REQUEST);
        assertThat(request.terms().orElseThrow().srq()).isTrue();
        b.withQp(request.id()).accept(DEFAULTS);
        a.expect(ESTABLISHED);
        qp(client).close();
        client.disconnect();

        assertThat(b.events()).containsExactly(ESTABLISHED, DISCONNECTED);
        assertThat(a.device.getAsyncEvent(Duration.ZERO)).isEmpty();
    }

    @Test
    void aQpThatCannotFollowTheReplyIsAConnectError() {
        qp(a.connect(b, DEFAULTS)).close();
        b.acceptNext(DEFAULTS);

        assertThat(a.expect(CONNECT_ERROR).explanation()).contains("closed");
        b.expect(REJECTED);
    }

    @Test
    void aListenerMigratesWithItsUnreadRequestsAndTheirEventsInOrder() {
        a.connect(b, DEFAULTS).close();
        a.connect(b, DEFAULTS);
        fabric.advance(Node.MOMENT);
        EventChannel other = b.device.createEventChannel();
        assertRefused(() -> listener.migrate(a.channel), Errno.EINVAL, "does not belong");
        listener.migrate(other);
        b.channel.close();

        assertThat(other.awaitEvent(Set.of(REJECTED), Duration.ZERO)).isTrue();
        assertThat(other.awaitEvent(Set.of(ESTABLISHED), Node.MOMENT)).isFalse();
        for (CmEvent.Type type : List.of(CONNECT_REQUEST, REJECTED, CONNECT_REQUEST)) {
            assertThat(other.getEvent(Duration.ZERO).map(CmEvent::type)).contains(type);
        }
        assertRefused(other::close, Errno.EBUSY, "3 still open");
    }

    @Test
    void everyIdHearsOfARemovalAndThePeerHearsNothing() {
        Ends ends = connected();
        b.device.inject(FaultRule.remove());

        assertThat(b.events()).containsExactly(DEVICE_REMOVAL, DEVICE_REMOVAL);
        assertRefused(ends.server()::disconnect, Errno.ENODEV);
        assertRefused(() -> b.channel.createId(PortSpace.TCP), Errno.ENODEV);
        ends.server().close();
        listener.close();
        b.channel.close();
        assertThat(fabric.runUntilIdle(Node.MOMENT)).isTrue();
        assertThat(b.exchanges()).isZero();
        assertThat(a.events()).isEmpty();

        a.connect(b, DEFAULTS);
        a.expect(UNREACHABLE);
    }
}
