package io.jrxe.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.cli.doctor.SystemCheck.Status;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChecksTest {
    private final Map<String, String> steps = new HashMap<>(Map.of(
            "headers", "infiniband/verbs.h",
            "libibverbs.so.1", "/usr/lib/libibverbs.so.1.14.39.0",
            "librdmacm.so.1", "/usr/lib/librdmacm.so.1.3.39.0",
            "listed", "rxe0",
            "registered", "memory",
            "opened", "rdma_cm"));

    private List<SystemCheck> faults(String complaints) {
        return new ProbeRun(steps, complaints)
                .checks().stream().filter(check -> check.status() != Status.OK).toList();
    }

    @Test
    void aTrialThatDidEverythingHasNoFault() {
        assertThat(faults("")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "headers, xrc, WARNING, libibverbs-dev",
        "libibverbs.so.1, libibverbs, PROBLEM, libibverbs1",
        "librdmacm.so.1, librdmacm, WARNING, librdmacm1",
        "listed, device, PROBLEM, ibverbs-providers"
    })
    void eachMissingPieceNamesItsPackage(String step, String name, Status status, String debian) {
        steps.remove(step);
        assertThat(faults("")).singleElement().satisfies(check -> {
            assertThat(check.name()).isEqualTo(name);
            assertThat(check.status()).isEqualTo(status);
            assertThat(check.fix()).contains("apt install " + debian);
        });
    }

    @Test
    void anOldLibraryIsAProblem() {
        steps.put("libibverbs.so.1", "/usr/lib/libibverbs.so.1.14.38.1");
        assertThat(faults("")).singleElement().extracting(SystemCheck::fix).isEqualTo("install rdma-core 39 or later");
    }

    @Test
    void aRunThatFailedIsNotTakenForAMissingLibrary() {
        steps.clear();
        assertThat(faults("jrxe run: no luck")).containsExactly(SystemCheck.problem("device", "jrxe run: no luck", ""));
    }

    @ParameterizedTest
    @CsvSource({"0, false, OK", "1, false, OK", "2, false, PROBLEM", "2, true, OK", "3, true, PROBLEM"})
    void yamaMustAdmitTheDaemon(long scope, boolean root, Status status) {
        assertThat(KernelSettings.memoryAccess(OptionalLong.of(scope), root).status())
                .isEqualTo(status);
    }

    @Test
    void linuxsDefaultSocketBufferIsAWarning() {
        assertThat(KernelSettings.socketBuffer(OptionalLong.of(212_992)).fix())
                .isEqualTo("sysctl net.core.rmem_max=4194304");
        assertThat(KernelSettings.socketBuffer(OptionalLong.of(4 << 20)).status())
                .isEqualTo(Status.OK);
    }

    @Test
    void aTakenPortIsAWarning() throws IOException {
        try (DatagramSocket taken = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            assertThat(KernelSettings.udpPort((InetSocketAddress) taken.getLocalSocketAddress())
                            .status())
                    .isEqualTo(Status.WARNING);
        }
    }
}
