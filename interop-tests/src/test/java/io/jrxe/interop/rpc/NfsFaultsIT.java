package io.jrxe.interop.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.summary.RpcTotals;
import io.jrxe.interop.rpc.FaultyNfsServer.Fault;
import io.jrxe.interop.support.IpVersion;
import io.jrxe.interop.support.KernelLab;
import io.jrxe.interop.support.KernelLabExtension;
import io.jrxe.interop.support.LabCapture;
import io.jrxe.interop.support.Locations;
import io.jrxe.interop.support.Running;
import io.jrxe.interop.support.Tshark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The analyzer must name the fault that Linux's NFS client met. The captures stay in target/nfs. */
@ExtendWith(KernelLabExtension.class)
class NfsFaultsIT {
    private static final String HOST = IpVersion.IPV4.hostAddress();
    private static final String DIRECT_READ = "dd if=/tmp/faulty/file1000 of=/dev/null iflag=direct";

    private KernelLab lab;
    private Path release;
    private Running server;
    private LabCapture capture;

    @BeforeEach
    void prepare(KernelLab running, @TempDir Path folder) {
        lab = running;
        release = folder.resolve("release");
    }

    private void mount(Fault fault, String options) throws IOException {
        Path captures = Files.createDirectories(Locations.projectRoot().resolve("interop-tests/target/nfs"));
        capture = lab.capture(
                captures.resolve(fault.name().toLowerCase(Locale.ROOT).replace('_', '-') + ".pcap"));
        server = lab.hostJava(FaultyNfsServer.class, HOST, KernelLab.HOST_CONTROL_ADDRESS, fault, release)
                .start();
        server.awaitLine("listening");
        guest("/run/modprobe -a rpcrdma nfsv3; mkdir -p /tmp/faulty; busybox mount -t nfs -o " + LinuxNfsIT.VERSION_3
                + options + " " + HOST + ":/ /tmp/faulty");
    }

    private String guest(String script) {
        return lab.guest("sh", "-ec", script).output();
    }

    @AfterEach
    void unmount() {
        lab.guest("umount", "-f", "/tmp/faulty").run();
        server.close();
        capture.close();
    }

    private static Finding onlyCause(RpcAnalysis analysis, Code code) {
        assertThat(analysis.findings()).map(Finding::code).containsExactly(code);
        return analysis.findings().get(0);
    }

    @Test
    void twoCreditsHoldUpManyReads() throws IOException {
        mount(Fault.TWO_CREDITS, ",rsize=4096");
        String[] counters = guest(DIRECT_READ + " bs=128K count=1; grep xprt:.rdma /proc/self/mountstats")
                .strip()
                .split("\\s+", -1);
        RpcAnalysis analysis = RpcAnalysis.of(capture.finish());

        RpcTotals totals = analysis.report().connection(1).rpc().get(0);
        assertThat(totals.calls()).as("Linux's count of sends").isEqualTo(Long.parseLong(counters[7]));
        assertThat(totals.replies()).as("and of receives").isEqualTo(Long.parseLong(counters[8]));
        assertThat(totals.peakOutstanding()).isEqualTo(2);
        assertThat(analysis.bytesOf("Write chunk")).isEqualTo(128 * 1024);
        // Whether it is a warning depends on how long the calls of the mount took under emulation.
        assertThat(analysis.report().findings())
                .filteredOn(finding -> finding.code().name().startsWith("RPC_"))
                .singleElement()
                .satisfies(finding -> assertThat(finding.summary())
                        .contains("no credit left", "asked for 128 and the server granted 2"));
        analysis.assertTiesAreWiresharks();
    }

    @Test
    void aReplyThatDoesNotFitItsChunkFailsTheRead() throws IOException {
        mount(Fault.READS_TOO_MUCH, "");
        assertThat(guest("! " + DIRECT_READ + " bs=8K count=1 2>&1")).contains("Input/output error");
        RpcAnalysis analysis = RpcAnalysis.of(capture.finish());

        Finding finding = onlyCause(analysis, Code.RPC_ERROR);
        assertThat(finding.summary()).contains("procedure 6) with ERR_CHUNK", "a Write chunk of 8192 B");
        assertThat(Tshark.fields(analysis.capture(), "rpcordma.errcode == 2", "frame.number"))
                .hasSize((int) finding.count())
                .allMatch(frame -> finding.frames().contains(frame.number("frame.number")));
    }

    @Test
    void aWriteAfterTheReplyMeetsAnInvalidatedKey() throws IOException {
        mount(Fault.ANSWERS_TWICE, "");
        guest(DIRECT_READ + " bs=8K count=1; stat -f /tmp/faulty > /dev/null 2>&1 || true");
        RpcAnalysis analysis = RpcAnalysis.of(capture.finish());

        assertThat(onlyCause(analysis, Code.RPC_CHUNK_INVALIDATED).summary())
                .contains("Write chunk", "procedure 6", "invalidated that key itself");
        assertExplainsLinuxsNak(analysis);
    }

    @Test
    void aKilledProcessTakesItsChunkAway() throws IOException {
        mount(Fault.HOLDS_READDIR, "");
        try (Running ls = lab.guest("sh", "-c", "ls /tmp/faulty & echo $! > /tmp/ls.pid; wait; echo gone")
                .start()) {
            server.awaitLine("holding READDIR");
            guest("kill -9 $(cat /tmp/ls.pid)");
            ls.awaitLine("gone");
        }
        Files.createFile(release);
        server.awaitLine("dropped .*");
        RpcAnalysis analysis = RpcAnalysis.of(capture.finish());

        assertThat(onlyCause(analysis, Code.RPC_CHUNK_INVALIDATED).summary())
                .contains("Reply chunk", "procedure 16", "given the call up");
        assertExplainsLinuxsNak(analysis);
    }

    private static void assertExplainsLinuxsNak(RpcAnalysis analysis) {
        long nak = Tshark.fields(analysis.capture(), "infiniband.aeth.syndrome == 0x62", "frame.number")
                .get(0)
                .number("frame.number");
        assertThat(analysis.report().findings().get(0).code()).isEqualTo(Code.RPC_CHUNK_INVALIDATED);
        assertThat(analysis.report().findings().get(0).frames()).contains(nak);
    }
}
