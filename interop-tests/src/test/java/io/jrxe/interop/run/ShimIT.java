package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Result;
import io.jrxe.interop.support.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the shim adds to the stock libraries, which no comparison with the kernel can judge. */
class ShimIT {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    @Test
    void eachPostThatTheProviderRefusesIsExplainedOnce() {
        SANDBOX.compile("refused", "refused", "-libverbs");

        String err = SANDBOX.run("refused").run().assertSuccess().err();

        String advice = ". Ask for more when you create the QP, or send from a registered buffer";
        String full = "the send queue of QP is full, with max_send_wr 31. Wait for completions before you post more";
        assertThat(err.lines().filter(line -> line.contains(" failed: ")))
                .map(line -> line.replaceFirst(".*?]: ibv_", "").replaceAll("QP \\d+", "QP"))
                .containsExactly(
                        "post_send failed: the request has 7 SGEs, but QP has max_send_sge 6 (EINVAL)",
                        "post_send failed: the request has 1000 bytes inline, but QP has max_inline_data 96" + advice
                                + " (EINVAL)",
                        "post_send failed: an atomic on QP needs 8 bytes for its result, but its SGEs hold 4 (EINVAL)",
                        "post_send failed: an atomic on QP has the remote_addr 0x1004, which is not a multiple of 8 (EINVAL)",
                        "post_send failed: a bind on QP must have num_sge 0 and imm_data 0 (EINVAL)",
                        "bind_mw failed: a window of type 1 cannot have IBV_ACCESS_ZERO_BASED (EINVAL)",
                        "post_send failed: " + full + " (ENOMEM)",
                        "wr_complete failed: the request has 7 SGEs, but QP has max_send_sge 6 (ENOSPC)",
                        "wr_complete failed: the request has 1000 bytes inline, but QP has max_inline_data 96" + advice
                                + " (ENOSPC)",
                        "wr_complete failed: the request has 1001 bytes inline, but QP has max_inline_data 96" + advice
                                + " (ENOSPC)",
                        "wr_complete failed: the requests do not fit, and none was posted: " + full + " (ENOSPC)",
                        "post_recv failed: the request has 7 SGEs, but QP has max_recv_sge 6 (EINVAL)",
                        "post_recv failed: the receive queue of QP is full, with max_recv_wr 31 receives that no message has used yet (ENOMEM)",
                        "post_recv failed: QP is in RESET, and takes receives only from INIT on (EINVAL)",
                        "post_srq_recv failed: the request has 7 SGEs, but the SRQ has max_sge 6 (EINVAL)",
                        "post_srq_recv failed: the SRQ is full, with max_wr 7 receives that no message has used yet (ENOMEM)",
                        "post_recv failed: QP takes its receives from an SRQ, so post them with ibv_post_srq_recv (EINVAL)");
    }

    @Test
    void xrcWorksWhenTheLibraryComesByDlopen() {
        SANDBOX.compile("loaded", "loaded", "-ldl");

        assertThat(SANDBOX.run("loaded").output()).isEqualTo("XRC is offered, and works\n");
    }

    @Test
    void withoutTheHeadersXrcIsNotOffered() throws IOException {
        SANDBOX.compile("loaded", "loaded", "-ldl");

        assertThat(runWithoutHeaders("loaded")).isEqualTo("XRC is not offered, and fails\n");
    }

    @Test
    void aReceiveOnAFailedQpIsFlushedByItsPost() {
        SANDBOX.compile("flushed", "flushed", "-libverbs");

        assertThat(SANDBOX.run("flushed").output()).isEqualTo("flushed at once\n");
    }

    @Test
    void withoutTheHeadersTheDeviceFindsSuchAReceiveByItself() throws IOException {
        SANDBOX.compile("flushed", "flushed", "-libverbs");

        assertThat(runWithoutHeaders("flushed")).isEqualTo("flushed later\n");
    }

    @Test
    void aSignalHandlerMayUseTheDeviceAndJumpAway() {
        SANDBOX.compile("handlers", "handlers", "-libverbs");

        assertThat(SANDBOX.run("handlers").output()).isEqualTo("every handler ran\n");
    }

    @Test
    void aThreadMayUseTheDeviceAfterTheMainThreadHasEnded() {
        SANDBOX.compile("survivor", "survivor", "-libverbs", "-pthread");

        assertThat(SANDBOX.run("survivor").output()).isEqualTo("the device works\n");
    }

    @Test
    void aChannelThatAChrootPreventsIsExplained() {
        SANDBOX.compile("jailed", "jailed", "-libverbs");

        Result result =
                SANDBOX.asRoot(SANDBOX.jrxe("run", SANDBOX.file("jailed"))).run();

        assertThat(result.assertSuccess().err()).contains("cannot reach the device", "chroot");
    }

    /** One message of 1,000 bytes each way is a packet of 12 + 1,000 + 4 bytes, and an ACK of 12 + 4 + 4. */
    @Test
    void thePortsCountersCountPacketsAndWords() {
        String script = """
                ibv_rc_pingpong -g 1 -n 1 -s 1000 > /dev/null &
                until ss -Hltn sport = :18515 | grep -q .; do sleep 0.01; done
                ibv_rc_pingpong -g 1 -n 1 -s 1000 127.0.0.1 > /dev/null
                wait
                cd /sys/class/infiniband/rxe0/ports/1/counters
                grep -vx 0 *
                """;

        Map<String, String> moved = SANDBOX.run("sh", "-ec", script)
                .output()
                .lines()
                .map(line -> line.split(":"))
                .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1]));

        assertThat(moved)
                .isEqualTo(Map.of(
                        "port_xmit_packets",
                        "4",
                        "unicast_xmit_packets",
                        "4",
                        "port_xmit_data",
                        "518",
                        "port_rcv_packets",
                        "4",
                        "unicast_rcv_packets",
                        "4",
                        "port_rcv_data",
                        "518"));
    }

    @Test
    void valgrindFindsNothingInTheShim() {
        SANDBOX.compile("transfer", "transfer", "-libverbs");
        SANDBOX.compile("loaded", "loaded", "-ldl");
        SANDBOX.compile("refused", "refused", "-libverbs");
        String script = """
                check() { "$0" --quiet --leak-check=full --show-leak-kinds=definite "$@"; }
                check --leak-check=no ./transfer 2
                check --leak-check=no ./refused
                check --leak-check=no ./loaded
                check ibv_devinfo -v
                check ls -lR /sys/class/infiniband/rxe0/ports/1/counters
                rping -s -a 127.0.0.1 &
                until grep -qx 7174 /sys/class/infiniband/rxe0/ports/1/cm_listeners; do sleep 0.01; done
                check --leak-check=no rping -c -a 127.0.0.1 -C 2
                """;

        Result result = SANDBOX.run("--quiet", "sh", "-ec", script, Tools.require("valgrind", "valgrind"))
                .run();

        assertThat(result.assertSuccess().err()).doesNotContainPattern("(?m)^(==|--)\\d+");
    }

    private static String runWithoutHeaders(String program) throws IOException {
        Files.writeString(SANDBOX.file("bare-cc"), "#!/bin/sh\nexec cc -w '-D__has_include(file)=0' \"$@\"\n");
        SANDBOX.asRoot("chmod", "755", SANDBOX.file("bare-cc")).output();
        return SANDBOX.command("env", "JRXE_CC=bare-cc", SANDBOX.jrxe("run", program))
                .output();
    }
}
