package io.jrxe.interop.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.Profile;
import io.jrxe.interop.support.IpVersion;
import io.jrxe.interop.support.KernelLab;
import io.jrxe.interop.support.KernelLabExtension;
import io.jrxe.interop.support.LabCapture;
import io.jrxe.interop.support.PeerData;
import io.jrxe.interop.support.RcPeer.Reply;
import io.jrxe.interop.support.Tools;
import io.jrxe.interop.support.Tshark;
import io.jrxe.wire.Opcode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Windows, SEND with invalidate, ATOMIC WRITE and FLUSH. */
@ExtendWith(KernelLabExtension.class)
class MemoryOperationsIT {
    private static final String SETUPS = "io.jrxe.interop.kernel.Setup#rolesAndProfiles";
    private static final long WORD = 0xF102_0304_0506_0708L;

    private static final String RESEND_WITH_LINUX_ICRC = """
            import socket, sys, zlib
            packet = bytes.fromhex(sys.argv[1])
            headers, icrc = packet[:-4], int.from_bytes(packet[-4:], "little")
            udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
            udp.setsockopt(socket.IPPROTO_IP, 10, 2)  # never fragment, which makes the identification 0
            udp.bind((sys.argv[2], 4791))
            udp.sendto(headers + zlib.crc32(headers, icrc).to_bytes(4, "little"), (sys.argv[3], 4791))
            answer = udp.recv(100)
            print(answer[0], int.from_bytes(answer[9:12], "big"), answer[12])
            """;

    @ParameterizedTest(name = "{0}")
    @MethodSource(SETUPS)
    void aSendInvalidatesAWindow(Setup setup, KernelLab lab) throws IOException {
        try (Connection connection = new Connection(lab, setup)) {
            connection.connect("", "");
            Reply window = connection.responder.ask("bind offset=8192 length=3000");
            connection.responder.awaitSuccess("send");
            String write = "write offset=0 length=3000 address=%s rkey=%s"
                    .formatted(window.text("address"), window.text("rkey"));
            connection.requester.ask("fill offset=0 length=3000 seed=1");
            connection.awaitSends(connection.requester.ask(write), 1);

            connection.responder.ask("receive offset=0 length=2500");
            connection.awaitSends(
                    connection.requester.ask("send offset=0 length=2500 invalidate=%s", window.text("rkey")), 1);

            assertThat(connection.responder.awaitSuccess("receive").fields())
                    .containsEntry("invalidated", window.text("rkey"))
                    .containsEntry("length", "2500");
            connection.requester.ask("fill offset=0 length=3000 seed=2");
            connection.requester.ask(write);
            assertThat(connection.requester.ask("poll queue=send").text("status"))
                    .isEqualTo("REM_ACCESS_ERR");
            assertThat(connection.responder.digest(8192, 3000)).isEqualTo(PeerData.digest(PeerData.pattern(1, 3000)));
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource(SETUPS)
    void anAtomicWriteStoresItsWord(Setup setup, KernelLab lab) throws IOException {
        try (Connection connection = new Connection(lab, setup)) {
            connection.connect("", "");
            connection.requester.ask("word offset=0 value=0x%x", WORD);

            connection.awaitSends(connection.requester.ask("atomic_write offset=0 %s", connection.remote(16)), 1);

            assertThat(connection.responder.word(16)).isEqualTo(WORD);
            connection.transfer(Operation.READ, 3000);
        }
    }

    /** Linux's ICRC covers a FLUSH's headers twice. rdma-core 44 cannot post one, so Linux is only the responder. */
    @Test
    void linuxAnswersAFlushOnlyWithItsOwnWrongIcrc(KernelLab lab, @TempDir Path folder) throws IOException {
        try (Connection connection = new Connection(lab, Setup.of(Side.JRXE, IpVersion.IPV4, Profile.STRICT));
                LabCapture capture = lab.capture(folder.resolve("flush.pcap"))) {
            connection.connect("retry=0", "");

            connection.jrxe.ask("flush length=3000 %s", connection.remote(0));

            assertThat(connection.jrxe.ask("poll queue=send").text("status")).isEqualTo("RETRY_EXC_ERR");
            connection.jrxe.close();
            List<Tshark.Frame> frames = Tshark.fields(capture.finish(), "frame", "udp.payload");
            assertThat(frames).hasSize(1);
            String answer = lab.host(
                            Tools.python(),
                            "-c",
                            RESEND_WITH_LINUX_ICRC,
                            frames.get(0).text("udp.payload"))
                    .with(IpVersion.IPV4.hostAddress(), IpVersion.IPV4.guestAddress())
                    .output();
            assertThat(answer.strip())
                    .as("opcode, PSN and syndrome")
                    .isEqualTo("%d %d 31", Opcode.RC_RDMA_READ_RESPONSE_ONLY.code(), Connection.psn(0));
        }
    }
}
