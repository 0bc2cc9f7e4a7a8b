package io.jrxe.uverbs.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.Errno;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A probe is no failure, and no failure is mistaken for a probe. */
class RefusalLogTest {
    private final List<String> failures = new ArrayList<>();
    private final List<String> probes = new ArrayList<>();
    private long nowNanos = 1;
    private final RefusalLog log = new RefusalLog(failures::add, probes::add, () -> nowNanos);

    @Test
    void aRefusalThatAnswersNoQuestionIsExplainedAtOnce() {
        log.onRefusal("ibv_reg_mr", Errno.EFAULT, "not mapped");

        assertThat(failures).containsExactly("not mapped");
    }

    @Test
    void aSizeThatIsLoweredUntilItFitsIsAProbe() {
        refuseInline(2048);
        log.onSuccess("ibv_create_qp");
        log.explainHeld();

        assertThat(failures).isEmpty();
        assertThat(probes).containsExactly(tooMuchInline(2048));
    }

    @Test
    void aBisectionMayEndWithARefusal() {
        log.onSuccess("ibv_create_qp");
        refuseInline(1026);
        refuseInline(1025);
        log.onSuccess("ibv_query_port");

        assertThat(probes).hasSize(2);
    }

    @Test
    void oneQpThatIsTooLargeIsAFailureThoughOthersWereMade() {
        log.onSuccess("ibv_create_qp");
        refuseInline(2048);
        log.onSuccess("ibv_query_port");
        refuseInline(2048);
        log.onSuccess("ibv_query_port");
        log.explainHeld();

        assertThat(failures).containsExactly(tooMuchInline(2048));
    }

    @Test
    void anAddressIsAProbeOnlyIfAnotherCouldBeBound() {
        log.onRefusal("rdma_bind_addr", Errno.ENODEV, "not 192.0.2.7");
        log.onSuccess("rdma_create_id");
        assertThat(probes).isEmpty();

        log.onSuccess("rdma_bind_addr");
        assertThat(probes).containsExactly("not 192.0.2.7");
    }

    @Test
    void aMissingFeatureIsAProbeIfTheProcessCarriesOn() {
        log.onRefusal("ibv_reg_mr", Errno.EOPNOTSUPP, "no paging on demand");
        log.onSuccess("ibv_create_cq");

        assertThat(probes).containsExactly("no paging on demand");
    }

    @Test
    void cleaningUpIsNotCoping() {
        log.onRefusal("ibv_reg_mr", Errno.EOPNOTSUPP, "no paging on demand");
        log.onSuccess("ibv_destroy_cq");
        log.onSuccess("ibv_dealloc_pd");
        log.explainHeld();

        assertThat(failures).containsExactly("no paging on demand");
    }

    @Test
    void aProcessThatStallsGetsItsExplanation() {
        refuseInline(2048);
        nowNanos += RefusalLog.LONGEST_HOLD.toNanos() - 1;
        assertThat(log.explainOverdue()).isTrue();
        assertThat(failures).isEmpty();

        nowNanos++;
        assertThat(log.explainOverdue()).isFalse();
        assertThat(failures).containsExactly(tooMuchInline(2048));
    }

    @Test
    void aLaterFailureComesAfterWhatWasHeld() {
        refuseInline(2048);
        log.onRefusal("ibv_modify_qp", Errno.ENOENT, "no such QP");

        assertThat(failures).containsExactly(tooMuchInline(2048), "no such QP");
    }

    @Test
    void onlySoManyAreHeld() {
        for (int i = 0; i <= RefusalLog.MOST_HELD; i++) {
            refuseInline(2048 + i);
        }
        assertThat(failures).hasSize(RefusalLog.MOST_HELD + 1);
    }

    private void refuseInline(int bytes) {
        log.onRefusal("ibv_create_qp", Errno.EINVAL, tooMuchInline(bytes));
    }

    private static String tooMuchInline(int bytes) {
        return "max_inline_data " + bytes + " exceeds the device's max_inline_data of 1024";
    }
}
