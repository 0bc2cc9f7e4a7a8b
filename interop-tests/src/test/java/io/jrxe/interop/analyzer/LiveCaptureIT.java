package io.jrxe.interop.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.Jrxe;
import io.jrxe.interop.support.Locations;
import io.jrxe.interop.support.Result;
import io.jrxe.interop.support.Running;
import io.jrxe.interop.support.Tools;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Live capture on loopback, filtered to a port that the test owns. */
class LiveCaptureIT {
    /** Linux's UDP_SEGMENT hands the kernel one buffer, which it cuts up only after the capture has seen it. */
    private static final String SEND_BATCH = """
            import socket, sys
            from scapy.all import IP, UDP, Raw, raw
            from scapy.contrib.roce import BTH
            port = int(sys.argv[1])
            out = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
            out.setsockopt(socket.IPPROTO_IP, 10, 2)  # IP_MTU_DISCOVER = IP_PMTUDISC_DO
            out.setsockopt(socket.IPPROTO_UDP, 103, 272)  # UDP_SEGMENT
            out.bind(("127.0.0.1", 0))
            def packet(i):
                udp = UDP(sport=out.getsockname()[1], dport=port)
                return raw(IP(src="127.0.0.1", dst="127.0.0.1", id=i, flags="DF") / udp / BTH(opcode=i, dqpn=9, psn=i) / Raw(bytes(256)))[28:]
            out.sendto(b"".join(packet(i) for i in range(3)), ("127.0.0.1", port))
            """;

    private static List<Object> listeningTo(DatagramSocket socket) {
        return List.of(
                "--json",
                "--interface",
                "lo",
                "--filter",
                "udp dst port " + socket.getLocalPort(),
                "--port",
                socket.getLocalPort());
    }

    @Test
    void aRealOffloadBatchIsSeenLiveAndSplit() throws IOException {
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress());
                Running analyze = Jrxe.command("analyze", listeningTo(socket), "--count", 1)
                        .start();
                Running decode = Jrxe.command("decode", listeningTo(socket)).start()) {
            analyze.awaitLine(".*listening on lo");
            decode.awaitLine(".*listening on lo");
            Tools.python().with("-c", SEND_BATCH, socket.getLocalPort()).output();

            decode.awaitLine(".*\"gso_segment\":3.*");
            assertThat(Captures.jsonLines(decode.stop().assertSuccess().out()))
                    .extracting(packet -> packet.get("name").asText() + " "
                            + packet.get("icrc").asText())
                    .containsExactly("RC_SEND_FIRST ok", "RC_SEND_MIDDLE ok", "RC_SEND_LAST ok");
            JsonNode report = Captures.jsonLines(
                            analyze.awaitExit().assertSuccess().out())
                    .get(0);
            assertThat(report.get("gso_batches").asInt()).isOne();
            assertThat(report.at("/connections/0/directions/0/bytes").asInt()).isEqualTo(768);
            assertThat(report.get("findings")).isEmpty();
        }
    }

    @Test
    void aSignalEndsTheCaptureAndStillGivesTheReport() throws IOException {
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress());
                Running analyze = Jrxe.command("analyze", listeningTo(socket)).start()) {
            analyze.awaitLine(".*listening on lo");

            assertThat(analyze.stop().assertSuccess().out()).startsWith("{\"frames\":0,");
        }
    }

    @Test
    void whatIsMissingIsNamed() {
        List<Object> live = List.of("analyze", "--interface", "lo", "--seconds", 1);
        Command withoutLibrary =
                Tools.java().with("-Dorg.pcap4j.core.pcapLibName=absent", "-jar", Locations.jar(), live);
        Command withoutRight = Tools.require("setpriv", "util-linux")
                .with("--bounding-set=-net_raw", "--inh-caps=-net_raw", Jrxe.command(live));

        assertRefused(withoutLibrary.run(), "needs libpcap");
        assertRefused(withoutRight.run(), "CAP_NET_RAW");
        assertRefused(Jrxe.command(live, "--filter", "udp prot").run(), "filter 'udp prot' was refused");
    }

    private static void assertRefused(Result result, String cause) {
        assertThat(result.assertStatus(2).err()).contains(cause).hasLineCount(1);
    }
}
