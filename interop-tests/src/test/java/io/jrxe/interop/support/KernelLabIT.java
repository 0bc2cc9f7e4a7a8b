package io.jrxe.interop.support;

import static io.jrxe.interop.support.DropRule.Direction.GUEST_TO_HOST;
import static io.jrxe.interop.support.DropRule.Direction.HOST_TO_GUEST;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.wire.Opcode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(KernelLabExtension.class)
class KernelLabIT {
    /** Sends RC SEND ONLY packets with PSNs 0 to 9 as one UDP_SEGMENT batch. Their ICRCs are blank. */
    private static final String SEND_BATCH = """
            import socket, struct, sys
            s = socket.socket(socket.AF_INET6 if ":" in sys.argv[1] else socket.AF_INET, socket.SOCK_DGRAM)
            s.setsockopt(socket.SOL_UDP, 103, 16)
            s.sendto(b"".join(struct.pack("!4I", 0x0400FFFF, 77, psn, 0) for psn in range(10)), (sys.argv[1], 4791))
            """;

    @TempDir
    Path folder;

    @Test
    void runsCommandsInTheGuest(KernelLab lab) throws IOException {
        Path script = Files.writeString(folder.resolve("script"), "hostname > \"$1\"; ibv_devinfo; exit 5");
        Path answer = lab.exchange().resolve("answer");

        Result result = lab.guest("sh", lab.share(script), answer).run().assertStatus(5);

        assertThat(result.out()).contains("rxe0").containsPattern("active_mtu:\\s+4096");
        assertThat(answer).hasContent("guest1");
    }

    @Test
    void runsAStockProgramAgainstItself(KernelLab lab) {
        Command pingpong =
                lab.guest("ibv_rc_pingpong", "-g", IpVersion.IPV4.guestGidIndex(), "-n", 5, "-p", 18600, "-e");
        try (Running server = pingpong.start()) {
            lab.awaitGuestListener(18600);

            assertThat(pingpong.with(KernelLab.GUEST_CONTROL_ADDRESS).output()).contains("5 iters in");
            server.awaitExit().assertSuccess();
        }
    }

    @ParameterizedTest
    @EnumSource
    void dropsSinglePacketsOfABatchToTheGuest(IpVersion ip, KernelLab lab) {
        DropRule rule =
                lab.drop(HOST_TO_GUEST, DropRule.opcode(Opcode.RC_SEND_ONLY), DropRule.every(3), DropRule.first(2));
        DropRule otherOpcode = lab.drop(HOST_TO_GUEST, DropRule.opcode(Opcode.RC_ACKNOWLEDGE));
        DropRule otherDirection = lab.drop(GUEST_TO_HOST);
        try (LabCapture sent = lab.capture(folder.resolve("sent.pcap"));
                LabCapture arrived = lab.captureAtGuest(folder.resolve("arrived.pcap"))) {
            lab.host(batchTo(ip.guestAddress())).output();
            lab.host(pingOf(ip.guestAddress())).output();

            assertThat(psns(sent)).containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
            assertThat(psns(arrived)).containsExactly(0, 1, 3, 4, 6, 7, 8, 9);
        }
        assertThat(List.of(rule, otherOpcode, otherDirection))
                .map(DropRule::dropped)
                .containsExactly(2L, 0L, 0L);
    }

    @ParameterizedTest
    @EnumSource
    void dropsAPacketFromTheGuestUntilLifted(IpVersion ip, KernelLab lab) {
        DropRule rule = lab.drop(GUEST_TO_HOST, DropRule.psn(7));
        try (LabCapture arrived = lab.capture(folder.resolve("arrived.pcap"))) {
            lab.guest(batchTo(ip.hostAddress())).output();
            lab.guest(pingOf(ip.hostAddress())).output();
            assertThat(rule.dropped()).isEqualTo(1);
            rule.lift();
            lab.guest(batchTo(ip.hostAddress())).output();
            lab.guest(pingOf(ip.hostAddress())).output();

            assertThat(psns(arrived)).containsExactly(0, 1, 2, 3, 4, 5, 6, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
        }
    }

    private static Command batchTo(String address) {
        return Tools.python().with("-c", SEND_BATCH, address);
    }

    /** Its answer shows that the packets before it have crossed the bridge. */
    private static Command pingOf(String address) {
        return Command.of("busybox", "ping", "-c", 1, address);
    }

    private static List<Integer> psns(LabCapture capture) {
        return Tshark.fields(capture.finish(), "frame", "infiniband.bth.psn").stream()
                .map(frame -> (int) frame.number("infiniband.bth.psn"))
                .toList();
    }
}
