package io.jrxe.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.fail;

import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.SendWr;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A report leads to the fault, however much has happened since. */
class FailureReportTest {
    @TempDir
    Path captures;

    static class Samples {
        /** The lock's release is lost, so the other host polls it for ever. */
        @RdmaTest
        void spinsAfterALoss(Host holder, Host waiter, Host server) {
            holder.openConnection(server, QpChange.settings().retryCount(0).sqPsn(500));
            holder.inject("drop nth=1");
            holder.post(server, SendWr.write(1, server.remote(0), holder.put(0, "unlocked")));
            for (int i = 0; i < 5000; i++) {
                waiter.post(server, SendWr.read(2, server.remote(0), waiter.sge(0, 8)));
                waiter.assertCompletion().succeeded();
            }
            fail("the lock is still held");
        }

        @RdmaTest
        @WithFabric(lab = "racks.yaml")
        void meetsEveryKindOfFault(TestFabric fabric, Host n1, Host sink) {
            n1.post(SendWr.write(1, sink.remote(0), n1.sge(0, 32_768)));
            n1.assertCompletion().succeeded();
            sink.crash();
            fabric.network().fail("s1");
            n1.post(SendWr.write(2, sink.remote(0), n1.sge(0, 8)));
            n1.assertCompletion().succeeded();
        }

        @RdmaTest
        @WithFabric(lab = "racks.yaml")
        void namesAStranger(Host stranger) {}

        @RdmaTest
        @WithFabric(lab = "missing.yaml")
        void lacksItsFile(TestFabric fabric) {}
    }

    @Test
    void aLossStaysInTheLadderAndTheCaptureThroughASpin() throws IOException {
        String report = reportOf("spinsAfterALoss");

        assertThat(report)
                .contains("the fault rule 'drop nth=1' acted at 0.000 us on holder (WRITE_ONLY psn=500 8 B)")
                .containsPattern("time us +holder +waiter +server")
                .containsPattern("\\|-- WRITE_ONLY psn=500 8 B -{30,}X lost \\|")
                .containsPattern(":  +9\\d{3} packets left out")
                .containsPattern("the last 8192 of 10001 packets, and \\d+ earlier ones around the faults");
        Path file = Path.of(report.substring(report.lastIndexOf(": ") + 2));
        assertThat(Files.readString(file, StandardCharsets.ISO_8859_1).indexOf("unlocked"))
                .isBetween(1, 200);
    }

    @Test
    void switchesCrashesAndFailedLinksAreNamed() {
        assertThat(reportOf("meetsEveryKindOfFault"))
                .containsPattern(
                        "s1 lost a packet \\(its .*buffer.*\\) \\d+ times, first at .* \\(WRITE_MIDDLE .* from n1\\)")
                .contains(
                        "\nsink crashed at ", "\ns1 failed at ", "s2 lost a packet (it had no route to sink) 8 times");
    }

    @Test
    void aWrongHostOrFileIsNamed() {
        assertThat(reportOf("namesAStranger"))
                .contains("no host 'stranger'; name the parameter after one, such as sink, n1");
        assertThat(reportOf("lacksItsFile")).contains("the lab file missing.yaml is not a resource");
    }

    private String reportOf(String sample) {
        return Launch.method(captures, Samples.class, sample).get(0).text();
    }
}
