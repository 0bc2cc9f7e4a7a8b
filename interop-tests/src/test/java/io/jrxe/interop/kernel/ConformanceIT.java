package io.jrxe.interop.kernel;

import static io.jrxe.interop.support.IpVersion.IPV4;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.jrxe.interop.support.Jrxe;
import io.jrxe.interop.support.KernelLab;
import io.jrxe.interop.support.KernelLabExtension;
import io.jrxe.interop.support.Locations;
import io.jrxe.interop.support.Result;
import io.jrxe.interop.support.Tools;
import io.jrxe.script.Conformance;
import io.jrxe.script.Script;
import io.jrxe.script.recording.Recording;
import io.jrxe.script.run.RunOptions;
import io.jrxe.wire.Framing;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.capture.CaptureReader;
import io.jrxe.wire.capture.CapturedFrame;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The responder's conformance scripts against the kernel, which the linux profile must match in verdicts and in bytes. */
@ExtendWith(KernelLabExtension.class)
class ConformanceIT {
    private static final int HEADERS = Framing.ETHERNET_LENGTH + Framing.ipAndUdpLength(true);
    private static final int SOURCE_ADDRESS = Framing.ETHERNET_LENGTH + 12;

    @Test
    void theProfileAnswersAsTheKernelDoes(KernelLab lab, @TempDir Path captures) throws IOException {
        String responder = "%s '%s' %s %d"
                .formatted(
                        Tools.python(),
                        Locations.projectRoot().resolve("tools/dev/kernel-lab/rc-serve.py"),
                        KernelLab.GUEST_CONTROL_ADDRESS,
                        lab.rcPeerPort());
        Result run = lab.host(Jrxe.command("script", "--suite", "--json", "--pcap", captures, "--against", responder))
                .with(
                        "--bind",
                        IPV4.hostAddress(),
                        "--peer",
                        IPV4.guestAddress(),
                        "--patience",
                        "4s",
                        "--silence",
                        "500ms")
                .within(Duration.ofMinutes(10))
                .run();
        List<Script> scripts = Conformance.suite().stream()
                .filter(script -> script.needsTheEngine().isEmpty())
                .toList();
        List<String> lines = run.out().lines().toList();
        assertThat(lines).as("%s", run).hasSameSizeAs(scripts);

        SoftAssertions all = new SoftAssertions();
        for (int i = 0; i < scripts.size(); i++) {
            Script script = scripts.get(i);
            JsonNode kernel = new ObjectMapper().readTree(lines.get(i));
            Recording profile =
                    script.run(RunOptions.defaults().set("profile=linux").wireOnly());
            all.assertThat(profile.failure()
                            .map(check -> check.statement().line())
                            .orElse(0))
                    .as("the line that fails in %s", kernel)
                    .isEqualTo(kernel.path("failure").path("line").asInt(0));
            all.assertThat(profile.packets().stream()
                            .filter(packet -> packet.device().equals("b"))
                            .map(packet -> withoutIcrc(packet.datagram().bytes(), 0)))
                    .as("the replies in %s", script.source())
                    .containsExactlyElementsOf(
                            replies(captures.resolve(script.source().replace('/', '-') + ".pcap")));
        }
        all.assertAll();
    }

    private static List<String> replies(Path file) throws IOException {
        int guest = ByteBuffer.wrap(InetAddress.getAllByName(IPV4.guestAddress())[0].getAddress())
                .getInt();
        List<String> replies = new ArrayList<>();
        try (CaptureReader capture = CaptureReader.open(file)) {
            for (CapturedFrame frame = capture.next(); frame != null; frame = capture.next()) {
                if (ByteBuffer.wrap(frame.bytes()).getInt(SOURCE_ADDRESS) == guest) {
                    replies.add(withoutIcrc(frame.bytes(), HEADERS));
                }
            }
        }
        return replies;
    }

    /** The ICRC covers addresses, which differ. The command has checked the kernel's. */
    private static String withoutIcrc(byte[] bytes, int start) {
        return HexFormat.of().formatHex(bytes, start, bytes.length - Icrc.LENGTH);
    }
}
