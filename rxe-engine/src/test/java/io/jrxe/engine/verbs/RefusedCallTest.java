package io.jrxe.engine.verbs;

import static io.jrxe.engine.verbs.Bench.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.engine.Warning;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionChannel;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A refused call gives its errno, names attribute, value and limit, and changes nothing. */
class RefusedCallTest {
    private final Bench bench = new Bench();
    private final Bench.End a = bench.a;

    @AfterEach
    void close() {
        bench.close();
    }

    @Test
    void objectsCloseOnlyAfterTheirUsers() {
        CompletionChannel channel = a.device.createCompletionChannel();
        CompletionQueue cq = a.device.createCq(1, channel);
        assertRefused(Errno.EBUSY, "before its completion queues: 1 still open", channel::close);
        assertRefused(Errno.EBUSY, "2 still open", a.pd::close);
        assertRefused(Errno.EBUSY, "a completion queue of 256 cannot be closed", a.cq::close);
        bench.connect().write(8).orThrow();
        Stream.<Runnable>of(
                        cq::close,
                        channel::close,
                        a.qp::close,
                        a.qp::close,
                        a.region::close,
                        a.cq::close,
                        a.pd::close,
                        a.device::close)
                .forEach(Runnable::run);
        assertThat(bench.warnings).isEmpty();
    }

    @Test
    void closedObjectsRefuseEveryCall() {
        a.device.close();
        assertThat(bench.warnings)
                .extracting(Warning::message)
                .containsExactly("never closed: region 0x2a07 (4096 B at 0x10000), QP 17, holding 2 more open");
        assertRefused(Errno.EBADF, "rxe0 is closed", a.device::allocPd);
        assertRefused(Errno.EBADF, "rxe0 is closed", () -> a.device.inject("drop"));
        assertRefused(Errno.EBADF, "QP 17 is closed", () -> bench.postWrite(8));
        assertRefused(Errno.EBADF, "is closed", a.cq::poll);
        assertRefused(Errno.EBADF, "is closed", () -> a.pd.regMr(a.bytes));
        bench.close();
        assertRefused(Errno.EBADF, "the fabric is closed", bench.fabric::openDevice);
    }

    @Test
    void closingAQpWithdrawsItsEvents() {
        bench.connect().a.device.inject("qp-error");
        a.qp.close();
        assertThat(a.device.getAsyncEvent(Duration.ZERO)).isEmpty();
    }

    @Test
    void objectsOfAnotherDeviceAreRefused() {
        assertRefused(
                Errno.EINVAL, "recv_cq does not belong to rxe0", () -> a.pd.createQp(QpInit.rc(a.cq, bench.b.cq)));
        assertRefused(
                Errno.EINVAL,
                "does not belong to rxe0",
                () -> a.device.createCq(1, bench.b.device.createCompletionChannel()));
        a.qp.close();
        a.cq.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"max_pd", "max_mr", "max_cq", "max_qp"})
    void aCountAtItsLimitFreesUpOnClose(String limit) throws Exception {
        Callable<AutoCloseable> create = switch (limit) {
            case "max_pd" -> a.device::allocPd;
            case "max_mr" -> () -> a.pd.regMr(a.bytes);
            case "max_cq" -> () -> a.device.createCq(1);
            default -> () -> a.pd.createQp(QpInit.rc(a.cq));
        };
        a.device.inject("limit " + limit + "=2");
        AutoCloseable second = create.call();
        assertThatThrownBy(create::call).hasMessageEndingWith("its " + limit + " is 2 (ENOMEM)");
        second.close();
        create.call().close();
    }

    @ParameterizedTest
    @CsvSource({
        "max_mr_size, region length 9",
        "max_cqe, cqe 9",
        "max_qp_wr, max_recv_wr 9",
        "max_sge, max_send_sge 9",
        "max_inline_data, max_inline_data 9",
        "max_qp_rd_atom, max_dest_rd_atomic 9",
        "max_qp_init_rd_atom, max_rd_atomic 9",
        "max_msg_sz, 9 B"
    })
    void aSizeMayReachItsLimitButNotPassIt(String limit, String words) {
        QpInit init = QpInit.rc(a.cq).maxSendWr(1).maxRecvWr(1).maxInlineData(0);
        if (limit.equals("max_msg_sz")) {
            bench.connect();
        }
        Consumer<Integer> call = switch (limit) {
            case "max_mr_size" -> size -> a.pd.regMr(ByteBuffer.allocate(size));
            case "max_cqe" -> a.device::createCq;
            case "max_qp_wr" -> size -> a.pd.createQp(init.maxRecvWr(size));
            case "max_sge" -> size -> a.pd.createQp(init.maxSendSge(size));
            case "max_inline_data" -> size -> a.pd.createQp(init.maxInlineData(size));
            case "max_qp_rd_atom" -> size -> a.qp.connect(bench.b.qp.endpoint(), Bench.SMALL.maxDestRdAtomic(size));
            case "max_qp_init_rd_atom" -> size -> a.qp.connect(bench.b.qp.endpoint(), Bench.SMALL.maxRdAtomic(size));
            default -> bench::postWrite;
        };
        a.device.inject("limit " + limit + "=8");
        assertThatThrownBy(() -> call.accept(9))
                .hasMessageMatching(".*" + words + ".* " + limit + " (of|is) 8 \\(EINVAL\\)");
        call.accept(8);
    }

    @Test
    void badRegionsAreRefused() {
        assertRefused(Errno.EINVAL, "needs LOCAL_WRITE too", () -> a.pd.regMr(a.bytes, Access.REMOTE_WRITE));
        assertRefused(Errno.EFAULT, "read-only", () -> a.pd.regMr(a.bytes.asReadOnlyBuffer(), Access.LOCAL_WRITE));
        assertRefused(Errno.EINVAL, "runs past the last address", () -> a.pd.regMrIova(a.bytes, -8));
        assertRefused(Errno.EINVAL, "at least one buffer", () -> a.pd.regMr(List.of()));
        assertThat(a.pd.regMr(a.bytes).address()).isEqualTo(0x1_2000);
    }

    @Test
    void aRefusedConnectOrModifyLeavesTheQpAsItWas() {
        QpAttributes reset = a.qp.query();
        assertRefused(
                Errno.EINVAL,
                "retry_cnt 8 is outside 0..7",
                () -> a.qp.connect(bench.b.qp.endpoint(), Bench.SMALL.retryCount(8)));
        assertRefused(Errno.EINVAL, "cannot go from RESET to RTS", () -> a.qp.modify(QpChange.to(QpState.RTS)));
        assertRefused(Errno.EINVAL, "is in RESET", () -> a.qp.postRecv(RecvWr.of(1)));
        assertRefused(Errno.EINVAL, "is in RESET", () -> bench.postWrite(8));
        assertThat(a.qp.query()).isEqualTo(reset);
        QpAttributes connected = bench.connect().a.qp.query();
        assertRefused(
                Errno.EINVAL,
                "does not take timeout",
                () -> a.qp.modify(QpChange.settings().minRnrTimer(1).timeout(1)));
        assertRefused(Errno.EINVAL, "connects only from RESET or INIT", bench::connect);
        assertThat(a.qp.query()).isEqualTo(connected);
    }

    @Test
    void aListIsPostedWholeOrNotAtAll() {
        SendWr good = SendWr.write(1, bench.connect().b.region.remote()).signaled();
        Sge[] five = Collections.nCopies(5, a.region.sge(0, 1)).toArray(Sge[]::new);
        assertRefused(
                Errno.ENOMEM,
                "holds 0 and cannot take 17 more: max_send_wr is 16",
                () -> a.qp.postSend(Collections.nCopies(17, good)));
        assertRefused(
                Errno.EINVAL,
                "wr_id 2 has 5 SGEs, but max_send_sge is 4",
                () -> a.qp.postSend(List.of(good, SendWr.send(2, five))));
        assertRefused(
                Errno.EINVAL,
                "65 B of inline data, but max_inline_data is 64",
                () -> a.qp.postSend(List.of(good, SendWr.sendInline(2, ByteBuffer.allocate(65)))));
        assertRefused(
                Errno.EINVAL,
                "needs exactly 8",
                () -> a.qp.postSend(SendWr.fetchAdd(2, bench.b.region.remote(), 1, five[0])));
        assertRefused(Errno.ENOMEM, "max_recv_wr is 16", () -> a.qp.postRecv(Collections.nCopies(17, RecvWr.of(1))));
        assertRefused(
                Errno.EINVAL, "max_recv_sge is 4", () -> a.qp.postRecv(List.of(RecvWr.of(1), RecvWr.of(2, five))));
        a.qp.modify(QpChange.to(QpState.ERR));
        assertThat(a.cq.poll()).isEmpty();
    }

    @Test
    void aChannelHearsOnlyWhatItWasArmedFor() {
        assertRefused(Errno.EINVAL, "without a completion channel", () -> a.cq.requestNotify(false));
        CompletionChannel channel = a.device.createCompletionChannel();
        CompletionQueue cq = a.device.createCq(32, channel);
        QueuePair qp = a.pd.createQp(QpInit.rc(cq));
        qp.connect(bench.b.qp.endpoint());
        bench.b.qp.connect(qp.endpoint());
        qp.postRecv(Collections.nCopies(3, RecvWr.of(1)));
        cq.requestNotify(true);
        bench.b.qp.postSend(SendWr.send(1));
        assertThat(channel.getCqEvent(Bench.PATIENCE)).isEmpty();
        bench.b.qp.postSend(Collections.nCopies(2, SendWr.send(1).solicited()));
        assertThat(channel.getCqEvent(Bench.PATIENCE)).contains(cq);
        assertThat(channel.getCqEvent(Bench.PATIENCE)).isEmpty();
    }
}
