package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.Result;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code --like} and the connectx profile, as a native program meets them. */
class RealAdaptersIT {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    @BeforeAll
    static void build() {
        SANDBOX.compile("assumes", "assumes", "-libverbs");
    }

    @Test
    void aProgramThatAssumesSixteenSgesFailsUnderASmallerAdapterWithTheReason() {
        assertThat(SANDBOX.run("--like", "connectx", "assumes", "16-sges").output())
                .isEqualToIgnoringNewLines("success, 128 bytes stored");

        Result smaller =
                SANDBOX.run("--like", "e810", "assumes", "16-sges").run().assertStatus(1);

        assertThat(smaller.err())
                .contains("ibv_create_qp", "EINVAL", "max_send_sge 16 exceeds the device's max_sge of 6 (like e810)");
    }

    @Test
    void anAtomicFailsUnderAnAdapterWithoutThem() {
        Result result = SANDBOX.run("--like", "e810", "assumes", "atomics").run();

        assertThat(result.out()).isEqualToIgnoringNewLines("local QP operation error");
        assertThat(result.err()).contains("the device has no atomics (like e810)");
    }

    @Test
    void aPastedDevinfoComesBackOutOfTheStockOne() {
        List<String> figures = List.of(
                "fw_ver: 2.7.100",
                "vendor_id: 0x1234",
                "vendor_part_id: 77",
                "hw_ver: 0xA1",
                "board_id: ACME_1",
                "page_size_cap: 0x201000",
                "max_qp: 500",
                "device_cap_flags: 0x00021000",
                "max_sge: 12",
                "max_sge_rd: 2",
                "atomic_cap: ATOMIC_NONE (0)",
                "max_mcast_qp_attach: 3",
                "local_ca_ack_delay: 9",
                "max_mtu: 2048 (4)",
                "active_mtu: 512 (2)",
                "max_msg_sz: 0x800000");
        String pasted = "$ ibv_devinfo -v\r\n  hca_id: acme0\r\n    " + String.join("\r\n    ", figures) + "\r\n";
        SANDBOX.command("sh", "-c", "printf %s \"$1\" > acme.txt", "-", pasted).output();

        Result result =
                SANDBOX.run("--like", "acme.txt", "ibv_devinfo", "-v").run().assertSuccess();

        assertThat(result.out().lines().map(line -> line.strip().replaceAll("\\s+", " ")))
                .contains("hca_id: rxe0")
                .containsAll(figures);
        assertThat(result.err()).contains("like acme0: not known", "max_cqe");
    }

    /** perftest goes by the vendor and part. No provider but rxe could move a message on this device. */
    @ParameterizedTest
    @ValueSource(strings = {"connectx", "e810", "broadcom", "fastlinq"})
    void stockProgramsStillRunOnTheRxeProvider(String adapter) {
        try (OpenRun run = new OpenRun(SANDBOX, "--like", adapter, "--interface", Sandbox.INTERFACE)) {
            Command perftest = Command.of("ib_send_bw", "-x", 1, "-F", "-n", 20, "-s", 96, "-I", 96, "-t", 16);

            OpenRun.Pair pair = run.playOverTcp(18515, perftest, perftest.with(Sandbox.ADDRESS));

            assertThat(pair.client().out()).containsPattern(" 96 +20 ");
        }
    }

    @Test
    void aRefusedWriteLeavesThePacketsThatFittedOnlyUnderTheConnectxProfile() {
        assertThat(SANDBOX.run("--profile", "connectx", "assumes", "whole-writes")
                        .output())
                .isEqualToIgnoringNewLines("remote access error, 2048 bytes stored");
        assertThat(SANDBOX.run("assumes", "whole-writes").output())
                .isEqualToIgnoringNewLines("remote access error, 0 bytes stored");
    }

    @Test
    void theStepToRtrTimesOutForAnUnreachableGid() {
        Result result = SANDBOX.run("--profile", "connectx", "assumes", "any-peer")
                .run()
                .assertStatus(1);

        assertThat(result.err()).contains("ibv_modify_qp", "ETIMEDOUT", "198.51.100.9", "Connection timed out");
    }
}
