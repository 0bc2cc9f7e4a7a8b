package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A program can use all that {@code ibv_query_device} promises, with the heap that Java takes on a machine of 1 GiB. */
class AdvertisedLimitsIT {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    @BeforeAll
    static void build() {
        SANDBOX.compile("limits", "limits", "-libverbs");
    }

    private static void assertReached(String... lines) {
        List<String> limits =
                List.of(lines).stream().map(line -> line.split(" ", 2)[0]).toList();

        String output = SANDBOX.command(SANDBOX.jrxeWith("-Xmx256m", "run", "--quiet")
                        .with("sh", "-ec", "for limit; do limits $limit; done", "-", limits))
                .within(Duration.ofMinutes(10))
                .output();

        assertThat(output.lines()).containsExactly(lines);
    }

    @Test
    void everyCountOfObjects() {
        assertReached(
                "max_qp reached, then ENOMEM",
                "max_cq reached, then ENOMEM",
                "max_srq reached, then ENOMEM",
                "max_pd reached, then ENOMEM",
                "max_mr reached, then ENOMEM",
                "max_mw reached, then ENOMEM",
                "max_ah reached, then ENOMEM",
                "max_mcast_grp reached, then ENOMEM",
                "max_mcast_qp_attach reached, then ENOMEM");
    }

    @Test
    void everySizeOfAnObject() {
        assertReached(
                "max_qp_wr reached, then EINVAL",
                "max_srq_wr reached, then EINVAL",
                "max_cqe reached, then EINVAL",
                "max_mr_size reached, then EINVAL");
    }

    @Test
    @EnabledIfSystemProperty(named = "jrxe.slowLimits", matches = "true")
    void theTwoThatTakeLongest() {
        assertReached("max_total_mcast_qp_attach reached, then ENOMEM", "max_msg_sz reached");
    }
}
