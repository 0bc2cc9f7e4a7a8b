package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jrxe.interop.support.Result;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** When something runs out, the calls that need it fail with a reason, and they work again once it is given back. */
class ExhaustionIT {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final int CALLS = 15;

    @BeforeAll
    static void compile() {
        SANDBOX.compile("exhaust", "exhaust", "-D_GNU_SOURCE", "-libverbs", "-lrdmacm");
    }

    @Test
    void withoutHeapOnlyQueriesSucceed() {
        Result result = exhaust("heap", "-Xmx40m");

        assertRefused(
                result,
                "ENOMEM",
                "the device has used up its Java heap",
                "ibv_open_device",
                "ibv_alloc_pd",
                "ibv_create_ah",
                "ibv_reg_mr",
                "ibv_alloc_mw",
                "ibv_create_comp_channel",
                "ibv_create_cq",
                "ibv_create_qp",
                "ibv_create_srq",
                "ibv_open_xrcd",
                "ibv_attach_mcast",
                "rdma_create_event_channel",
                "rdma_create_id",
                "rdma_join_multicast");
    }

    @Test
    void withoutDescriptorsNothingCanBeOpened() {
        Result result = exhaust("descriptors", "");

        assertRefused(
                result,
                "EMFILE",
                "the device has used up its 256 file descriptors",
                "ibv_open_device",
                "ibv_create_comp_channel",
                "ibv_open_xrcd",
                "rdma_create_event_channel");
    }

    @Test
    void aContextHasOnlySoMuchRoomForRings() {
        Result result = exhaust("rings", "");

        assertThat(result.out()).contains("filling rings ENOMEM");
        assertThat(result.err()).contains("ibv_create_qp failed: cannot map a ring");
    }

    @Test
    void mappingsRunOutOnlyAfterMaxQpHasBeenReached() {
        int limit = Integer.parseInt(
                SANDBOX.command("cat", "/proc/sys/vm/max_map_count").output().strip());
        assumeTrue(limit < 100_000, "with this many mappings, the device's own limits come first");

        Result result = exhaust("mappings", "");

        assertRefused(
                result, "ENOMEM", "the process's queues take", "ibv_create_cq", "ibv_create_qp", "ibv_create_srq");
    }

    private static Result exhaust(String resource, String javaOptions) {
        Result result = SANDBOX.command("prlimit", "--nofile=256", SANDBOX.jrxeWith(javaOptions, "run"))
                .with("--", "./exhaust", resource)
                .run()
                .assertSuccess();
        assertThat(outcomes(result, "again ")).hasSize(CALLS).allMatch(line -> line.endsWith(" ok"));
        return result;
    }

    private static void assertRefused(Result result, String errno, String reason, String... calls) {
        assertThat(outcomes(result, "short "))
                .filteredOn(line -> !line.endsWith(" ok"))
                .containsExactlyElementsOf(List.of(calls).stream()
                        .map(call -> "short " + call + " " + errno)
                        .toList());
        assertThat(calls).allSatisfy(call -> assertThat(result.err()).contains(call + " failed: " + reason));
    }

    private static List<String> outcomes(Result result, String phase) {
        return result.out().lines().filter(line -> line.startsWith(phase)).toList();
    }
}
