package io.jrxe.interop.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Jrxe;
import io.jrxe.interop.support.Running;
import io.jrxe.interop.support.Tools;
import io.jrxe.interop.support.Tshark;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code jrxe serve} answers a requester that shares no code with it. */
class ServeIT {
    @TempDir
    Path folder;

    @Test
    void answersScapyAndLeavesAWholeCaptureAtSigterm() throws Exception {
        Path script = Path.of(ServeIT.class.getResource("requester.py").toURI());
        Path capture = folder.resolve("serve.pcap");
        try (Running requester = Tools.python().with(script).start();
                Running serve = Jrxe.command("serve", "--bind", "127.0.0.1:0", "--peer", "127.0.0.1", "--peer-qpn", 77)
                        .with("--peer-port", requester.awaitLine("port (\\d+)").group(1))
                        .with(
                                "--rq-psn",
                                "0xfffffe",
                                "--mtu",
                                1024,
                                "--size",
                                65536,
                                "--recv",
                                8,
                                "--min-rnr-timer",
                                12)
                        .with("--max-dest-rd-atomic", 4, "--max-rd-atomic", 1, "--json", "--pcap", capture)
                        .start()) {
            requester.send(serve.awaitLine("\\{\"event\":\"ready\".*").group());

            assertThat(requester.awaitExit().assertSuccess().out().lines().skip(1))
                    .containsExactly(
                            "write: opcode 17 psn 0xffffff ack",
                            "read: opcode 13 psn 0x0 ack",
                            "read: opcode 15 psn 0x1 ack",
                            "read back what was written: True",
                            "fetch-add: opcode 18 psn 0x2 ack old 0",
                            "its duplicate: opcode 18 psn 0x2 ack old 0",
                            "fetch-add: opcode 18 psn 0x3 ack old 5",
                            "gap: opcode 17 psn 0x4 nak 0x60",
                            "send: opcode 17 psn 0x4 ack",
                            "wrong key: opcode 17 psn 0x5 nak 0x62");
            assertThat(serve.stop().assertSuccess().out())
                    .contains(
                            "\"status\":\"SUCCESS\",\"byte_len\":4",
                            "\"head\":\"70696e67\"",
                            "QP_ACCESS_ERR",
                            "\"stopped\"");
        }
        assertThat(Tshark.fields(capture, "udp", "frame.number")).hasSize(18);
    }
}
