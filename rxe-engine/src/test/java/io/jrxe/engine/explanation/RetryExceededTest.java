package io.jrxe.engine.explanation;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.verbs.Bench;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One status, and every cause that an in-process fabric can tell apart. */
class RetryExceededTest {
    private final Bench bench = new Bench();
    private final Bench.End a = bench.a;
    private final Bench.End b = bench.b;

    @AfterEach
    void close() {
        bench.close();
    }

    @Test
    void thePeerQpDoesNotExist() {
        bench.connect().b.qp.close();
        assertThat(cause(bench.write(8)))
                .isEqualTo("WRITE of 8 B at 0x10000 got no answer for PSN 100 with retry_cnt 7,"
                        + " ending in a timeout of 67.109 ms: QP 117 does not exist on rxe1");
    }

    @Test
    void noDeviceHasTheAddress() {
        bench.connect().b.device.close();
        assertThat(cause(bench.write(8))).endsWith(": no device has the address 10.0.0.2");
    }

    @Test
    void thePeerIsNotYetInRtr() {
        a.qp.connect(b.qp.endpoint());
        b.qp.modify(QpChange.init());
        assertThat(cause(bench.write(8))).endsWith(": QP 117 on rxe1 is in INIT, not yet in RTR");
    }

    @ParameterizedTest
    @ValueSource(ints = {99, 5000, 0xFF_FFFF})
    void thePeerExpectsAnotherPsn(int psn) {
        bench.connect(Bench.SMALL, Bench.SMALL.rqPsn(psn));
        assertThat(cause(bench.write(8)))
                .endsWith("QP 117 on rxe1 expects PSN " + psn + ", so its rq_psn was not this QP's sq_psn");
    }

    @Test
    void thePeerIsConnectedElsewhere() {
        bench.connect(Bench.SMALL, Bench.SMALL.destQpNumber(99));
        assertThat(cause(bench.write(8))).endsWith("is connected to QP 99 at 10.0.0.1, not to this one");
    }

    @Test
    void thePeerHadRecycledTheSlot() {
        bench.connect(Bench.SMALL.maxRdAtomic(2), Bench.SMALL.maxDestRdAtomic(1));
        b.device.inject("drop nth=1");
        SendWr read = SendWr.read(1, b.region.remote(), a.region.sge(0, 8));
        a.qp.postSend(read);
        bench.fabric.advance(Duration.ofMillis(1));
        assertThat(cause(bench.run(read)))
                .startsWith("READ of 8 B at 0x10000 got no answer for PSN 100")
                .endsWith(
                        "had recycled the request's slot, as its max_dest_rd_atomic is 1 and this QP's max_rd_atomic is 2");
    }

    @Test
    void theFatalNakWasLost() {
        bench.connect().b.device.inject("drop");
        assertThat(cause(bench.run(SendWr.write(1, b.region.remote().plus(4090), a.region.sge(0, 8)))))
                .contains("is in ERR, and its NAK or a response before it was lost")
                .endsWith("ends 2 B past region rkey 0x2a07");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "a|drop|the link dropped 8 request packets under the fault rule 'drop'",
                "b|drop|the link dropped 8 response packets under the fault rule 'drop'",
                "b|partition|the link dropped 8 request packets under the fault rule 'partition'",
                "a|drop dir=in|the link dropped 8 response packets under the fault rule 'drop dir=in'",
                "a|hold|the link kept packets back under the fault rule 'hold'",
                "b|delay by=2s|the link kept packets back under the fault rule 'delay by=2s'",
                "b|port-down|rxe1 dropped 8 request packets because its port was down",
                "a|corrupt|because the ICRC was wrong",
                "b|stall|QP 117 on rxe1 is stalled by a fault rule",
                "b|qp-error|QP 117 on rxe1 is in ERR because of the fault rule 'qp-error'",
                "b|remove|QP 117 on rxe1 is in ERR because the device was removed by the fault rule 'remove'"
            })
    void aFaultRuleIsNamed(String end, String rule, String why) {
        bench.connect();
        (end.equals("a") ? a : b).device.inject(rule);
        assertThat(cause(bench.write(256))).endsWith(why);
    }

    @Test
    void aLossThatWasRecoveredFromIsNotBlamed() {
        bench.connect().a.device.inject("drop nth=1");
        bench.write(8).orThrow();
        a.device.inject("hold");
        assertThat(cause(bench.write(8))).endsWith("'hold'");
    }

    @Test
    void aSequenceNakCanUseTheLastRetry() {
        bench.connect(Bench.SMALL.retryCount(0), Bench.SMALL).a.device.inject("drop nth=1");
        assertThat(cause(bench.write(512)))
                .contains("retry_cnt 0, ending in a sequence NAK: the link dropped 1 request packet under");
    }

    @Test
    void theTimeoutIsShorterThanTheRoundTrip() {
        RxeDevice far = bench.fabric.openDevice(
                DeviceOptions.defaults(), LinkOptions.defaults().delay(Duration.ofSeconds(1)));
        connectTo(far, Mtu.MTU_256);
        assertThat(cause(bench.run(SendWr.write(1, b.region.remote()))))
                .contains("the round trip took longer than the timeout");
    }

    @Test
    void thePacketsAreTooLongForTheLink() {
        connectTo(
                bench.fabric.openDevice(
                        DeviceOptions.defaults().onWarning(warning -> {}),
                        LinkOptions.defaults().mtu(1500)),
                Mtu.MTU_4096);
        assertThat(cause(bench.write(4096)))
                .endsWith("rxe2 dropped 8 request packets because the receiver's link has a smaller MTU than the path");
    }

    private void connectTo(RxeDevice device, Mtu mtu) {
        QueuePair peer = device.allocPd().createQp(QpInit.rc(device.createCq(32)));
        a.qp.connect(peer.endpoint(), QpChange.settings().pathMtu(mtu));
        peer.connect(a.qp.endpoint(), QpChange.settings().pathMtu(Mtu.MTU_256));
    }

    private static String cause(WorkCompletion completion) {
        assertThat(completion.status()).isEqualTo(WcStatus.RETRY_EXC_ERR);
        return completion.explanation();
    }
}
