package io.jrxe.interop.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.Jrxe;
import io.jrxe.interop.support.Result;
import io.jrxe.interop.support.Scapy;
import io.jrxe.interop.support.Tools;
import io.jrxe.interop.support.Tshark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The demo's captures, as tshark and scapy read them. */
class DemoIT {
    private static final String OPCODE = "infiniband.bth.opcode";
    private static final String PSN = "infiniband.bth.psn";

    /** Holds a UDP port on the address in its first argument while it runs the rest. */
    private static final String HOLD_PORT = """
            import socket, subprocess, sys
            held = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
            held.bind((sys.argv[1], 4791))
            sys.exit(subprocess.call(sys.argv[2:]))
            """;

    @TempDir
    Path folder;

    @Test
    void inProcess() {
        Path capture = folder.resolve("demo.pcap");
        assertThat(Jrxe.command("demo", "--pcap", capture).run().assertSuccess().err())
                .isEmpty();
        assertTellsTheStory(capture);
        assertThat(Scapy.assertIcrcsRight(capture)).isEqualTo(21);
    }

    @Test
    void overUdp() {
        Path capture = folder.resolve("demo.pcapng");
        assertThat(isolated("true", udpDemo(capture)).run().assertSuccess().err())
                .isEmpty();
        assertThat(Scapy.assertIcrcsRight(capture)).isEqualTo(assertTellsTheStory(capture));
    }

    @Test
    void overUdpBesideAnotherDevice() {
        Path capture = folder.resolve("demo.pcap");
        isolated("true", Tools.python().with("-c", HOLD_PORT, "127.0.0.1", udpDemo(capture)))
                .output();
        assertThat(Scapy.assertIcrcsRight(capture)).isEqualTo(assertTellsTheStory(capture));
    }

    @Test
    void overUdpWithOneLoopbackAddress() {
        Path capture = folder.resolve("demo.pcap");
        String out = isolated(
                        "ip address del 127.0.0.1/8 dev lo && ip address add 127.0.0.1/32 dev lo", udpDemo(capture))
                .output();
        assertThat(out).doesNotContain("127.0.0.2");
        assertTellsTheStory(capture);
    }

    @Test
    void overUdpWithPort4791TakenOnEveryAddress() {
        Path capture = folder.resolve("demo.pcap");
        Result demo = isolated("true", Tools.python().with("-c", HOLD_PORT, "0.0.0.0", udpDemo(capture)))
                .run()
                .assertSuccess();
        String advice = demo.err().substring(demo.err().indexOf("-d ") + 3).strip();
        assertThat(Tshark.command(capture)
                        .with("-d", advice, "-T", "fields", "-e", PSN)
                        .output()
                        .lines())
                .hasSizeGreaterThanOrEqualTo(21)
                .noneMatch(String::isEmpty);
    }

    @Test
    void oneSeedWritesTheSameBytesTwice() throws IOException {
        byte[] first = lossyCapture(7, "first.pcap");
        assertThat(lossyCapture(7, "second.pcap")).isEqualTo(first);
        assertThat(lossyCapture(8, "other.pcap")).isNotEqualTo(first);
    }

    private byte[] lossyCapture(int seed, String name) throws IOException {
        Path capture = folder.resolve(name);
        String out = Jrxe.command("demo", "--seed", seed, "--fault", "drop rate=0.2", "--pcap", capture)
                .output();
        assertThat(out.lines().filter(line -> line.contains("X lost") || line.contains("lost X")))
                .hasSizeGreaterThan(1);
        return Files.readAllBytes(capture);
    }

    /** Returns the number of frames. */
    private static int assertTellsTheStory(Path capture) {
        List<Tshark.Frame> frames = Tshark.fields(
                capture,
                "frame",
                OPCODE,
                PSN,
                "infiniband.aeth.syndrome",
                "infiniband.atomicacketh.origremdt",
                "_ws.malformed");
        assertThat(frames).allMatch(frame -> frame.has(OPCODE) && !frame.has("_ws.malformed"));
        // SEND, WRITE, READ and fetch-add, each with its answer.
        assertThat(frames.stream().map(frame -> frame.number(OPCODE)))
                .containsSubsequence(4L, 17L, 6L, 7L, 8L, 17L, 12L, 13L, 14L, 15L, 20L, 18L);
        assertThat(frames)
                .anyMatch(
                        frame -> frame.text("infiniband.atomicacketh.origremdt").equals("40"));
        assertThat(frames.stream()
                        .filter(frame -> frame.number(PSN) == 109)
                        .map(frame -> frame.number(OPCODE) + " " + frame.text("infiniband.aeth.syndrome")))
                .as("the lost packet, its NAK and its resend")
                .containsSubsequence("7 ", "17 96", "7 ");
        return frames.size();
    }

    private static Command udpDemo(Path capture) {
        return Jrxe.command("demo", "--udp", "--pcap", capture);
    }

    /** Runs the command in a network namespace of its own, after a shell command that shapes it. */
    private static Command isolated(String setup, Command command) {
        return Tools.require("unshare", "util-linux")
                .with(
                        "--map-root-user",
                        "--net",
                        "sh",
                        "-c",
                        "ip link set lo up && " + setup + " && exec \"$@\"",
                        "sh",
                        command);
    }
}
