package io.jrxe.engine.fault;

import static io.jrxe.engine.verbs.Bench.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.verbs.Bench;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionChannel;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.PortAttributes;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.WcStatus;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeviceFaultTest {
    private final Bench bench = new Bench().connect();
    private final Bench.End a = bench.a;
    private final Bench.End b = bench.b;

    @AfterEach
    void drewNoWarning() {
        bench.close();
        assertThat(bench.warnings).isEmpty();
    }

    @Test
    void aStalledResponderExecutesButAnswersOnlyAfterwards() {
        InjectedFault stall = b.device.inject("stall qp=117");
        a.bytes.putLong(0, 42);
        bench.postWrite(8);
        bench.fabric.advance(Duration.ofMillis(10));
        assertThat(b.bytes.getLong(0)).isEqualTo(42);
        assertThat(b.device.counter(Counter.SENT_PKTS)).isZero();
        stall.close();
        a.next().orThrow();
        assertThat(a.device.counter(Counter.RETRANSMITTED_PKTS)).isZero();
    }

    @Test
    void qpErrorStrikesTheQpOfTheChosenPacketOnce() {
        QueuePair bystander = a.pd.createQp(QpInit.rc(a.cq));
        bystander.modify(QpChange.init());
        InjectedFault fault = a.device.inject("qp-error after=2");
        bench.write(512).orThrow();
        assertThat(bench.write(512).status()).isEqualTo(WcStatus.WR_FLUSH_ERR);
        AsyncEvent event = a.event();
        assertThat(event).hasToString("QP_FATAL: QP 17 entered ERR because of the fault rule 'qp-error after=2'");
        assertThat(event.qp()).contains(a.qp);
        assertThat(bystander.state()).isEqualTo(QpState.INIT);
        assertThat(fault.fired()).isOne();
        a.device.inject("qp-error");
        assertThat(bystander.state()).isEqualTo(QpState.ERR);
    }

    @Test
    void aPortGoesDownAndUpOnTimeAndTrafficResumes() {
        b.device.inject("port-down at=2s for=100ms");
        assertThat(b.event().type()).isEqualTo(AsyncEvent.Type.PORT_ERR);
        assertThat(bench.fabric.now()).isEqualTo(Duration.ofSeconds(2));
        assertThat(b.device.queryPort().state()).isEqualTo(PortAttributes.State.DOWN);
        bench.postWrite(8);
        assertThat(b.event().type()).isEqualTo(AsyncEvent.Type.PORT_ACTIVE);
        assertThat(bench.fabric.now()).isEqualTo(Duration.ofMillis(2100));
        a.next().orThrow();
        assertThat(b.device.counter(Counter.DROP_PORT_DOWN)).isEqualTo(2);
    }

    @Test
    void aPortStaysDownUntilItsLastRuleEnds() {
        InjectedFault first = a.device.inject("port-down");
        InjectedFault second = a.device.inject("port-down");
        first.close();
        assertThat(a.device.queryPort().state()).isEqualTo(PortAttributes.State.DOWN);
        second.close();
        assertThat(a.device.queryPort().state()).isEqualTo(PortAttributes.State.ACTIVE);
        assertThat(a.device.counter(Counter.LINK_DOWNED)).isOne();
    }

    @Test
    void aRemovedDeviceFlushesRefusesAndCanBeTakenApart() {
        a.device.inject("remove nth=2");
        assertThat(bench.write(1024).explanation()).contains("the device was removed by the fault rule 'remove nth=2'");
        assertThat(a.event().type()).isEqualTo(AsyncEvent.Type.DEVICE_FATAL);
        assertRefused(Errno.ENODEV, "rxe0 has been removed", a.device::allocPd);
        assertRefused(Errno.ENODEV, "rxe0 has been removed", () -> bench.postWrite(8));
        a.qp.close();
        a.region.close();
        a.device.close();
        bench.fabric.advance(Duration.ofMillis(1));
        assertThat(bench.psnsReceivedBy(b)).containsExactly(100);
    }

    @Test
    void onlyTheNthCallFails() {
        a.device.inject("fail call=reg_mr nth=2 errno=ENOMEM");
        a.pd.regMr(a.bytes).close();
        assertRefused(Errno.ENOMEM, "reg_mr failed under the fault rule", () -> a.pd.regMr(a.bytes));
        a.pd.regMr(a.bytes).close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "query_device",
                "query_port",
                "alloc_pd",
                "dealloc_pd",
                "reg_mr",
                "dereg_mr",
                "create_comp_channel",
                "destroy_comp_channel",
                "create_cq",
                "destroy_cq",
                "poll_cq",
                "req_notify_cq",
                "create_qp",
                "modify_qp",
                "query_qp",
                "destroy_qp",
                "post_send",
                "post_recv"
            })
    void eachCallCanFailAndThenBeMadeAgain(String name) {
        CompletionChannel channel = a.device.createCompletionChannel();
        CompletionQueue cq = a.device.createCq(1, channel);
        Runnable call = switch (name) {
            case "query_device" -> a.device::queryDevice;
            case "query_port" -> a.device::queryPort;
            case "alloc_pd" -> a.device::allocPd;
            case "dealloc_pd" -> a.device.allocPd()::close;
            case "reg_mr" -> () -> a.pd.regMr(a.bytes);
            case "dereg_mr" -> a.region::close;
            case "create_comp_channel" -> a.device::createCompletionChannel;
            case "destroy_comp_channel" -> a.device.createCompletionChannel()::close;
            case "create_cq" -> () -> a.device.createCq(1);
            case "destroy_cq" -> cq::close;
            case "poll_cq" -> cq::poll;
            case "req_notify_cq" -> () -> cq.requestNotify(false);
            case "create_qp" -> () -> a.pd.createQp(QpInit.rc(a.cq));
            case "modify_qp" -> () -> a.qp.modify(QpChange.to(QpState.SQD));
            case "query_qp" -> a.qp::query;
            case "destroy_qp" -> a.qp::close;
            case "post_send" -> () -> bench.postWrite(8);
            default -> () -> a.qp.postRecv(RecvWr.of(1));
        };
        a.device.inject("fail errno=EIO count=2 call=" + name);
        assertRefused(Errno.EIO, name + " failed", call);
        assertRefused(Errno.EIO, name + " failed", call);
        call.run();
    }

    @Test
    void theLowestLimitAppliesUntilItsRuleEnds() {
        InjectedFault low = a.device.inject("limit max_cqe=4");
        a.device.inject("limit max_cqe=8 for=1s");
        assertRefused(Errno.EINVAL, "cqe 5 exceeds the device's max_cqe of 4", () -> a.device.createCq(5));
        low.close();
        assertThat(a.device.queryDevice().limit(Limit.MAX_CQE)).isEqualTo(8);
        bench.fabric.advance(Duration.ofSeconds(1));
        assertThat(a.device.createCq(9).capacity()).isEqualTo(9);
    }
}
