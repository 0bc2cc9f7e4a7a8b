package io.jrxe.interop.kernel;

import static io.jrxe.interop.support.IpVersion.IPV4;
import static io.jrxe.interop.support.IpVersion.IPV6;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Jrxe;
import io.jrxe.interop.support.KernelLab;
import io.jrxe.interop.support.KernelLabExtension;
import io.jrxe.interop.support.PeerData;
import io.jrxe.interop.support.RcPeer;
import io.jrxe.interop.support.RcPeer.Reply;
import io.jrxe.interop.support.Running;
import java.io.IOException;
import java.util.regex.MatchResult;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The two commands whose QP is connected by hand, against one of the kernel's. */
@ExtendWith(KernelLabExtension.class)
class ServeAndRequestIT {
    @Test
    void serveAnswersTheKernel(KernelLab lab) throws IOException {
        try (RcPeer linux = lab.rcPeer()) {
            String qpn = linux.ask("open size=65536").text("qpn");
            try (Running serve = lab.host(Jrxe.command("serve", "--json", "--bind", IPV4.hostAddress()))
                    .with("--peer", IPV4.guestAddress(), "--peer-qpn", qpn, "--rq-psn", 500)
                    .start()) {
                MatchResult ready = serve.awaitLine("\"ready\",\"qpn\":(\\d+),\"rkey\":(\\d+),\"addr\":\"(0x\\w+)\"");
                String remote = "rkey=" + ready.group(2) + " address=" + ready.group(3);
                linux.ask("connect qpn=%s gid=%s send_psn=500", ready.group(1), IPV4.hostAddress());
                linux.ask("fill offset=0 length=5001 seed=1");

                linux.ask("fetch_add offset=20000 add=7 count=2 %s", remote);
                linux.ask("write offset=0 length=5001 %s", remote);
                linux.ask("read offset=10000 length=5001 %s", remote);
                linux.ask("send offset=0 length=3000 immediate=0xf1020304");

                for (int i = 0; i < 5; i++) {
                    linux.awaitSuccess("send");
                }
                assertThat(linux.word(20_008)).isEqualTo(7);
                assertThat(linux.digest(10_000, 5001)).isEqualTo(PeerData.digest(PeerData.pattern(1, 5001)));
                assertThat(serve.awaitLine(".*\"completion\".*").group())
                        .contains("\"byte_len\":3000", "\"imm\":" + 0xF102_0304L)
                        .contains("\"crc32\":" + crc32(PeerData.pattern(1, 3000)));
                assertThat(serve.stop().out()).contains("\"event\":\"stopped\",\"state\":\"RTS\"");
            }
        }
    }

    @Test
    void requestWorksOnTheKernelsMemory(KernelLab lab) throws IOException {
        try (RcPeer linux = lab.rcPeer()) {
            Reply end = linux.ask("open size=65536 gid_index=%d", IPV6.guestGidIndex());
            linux.ask("connect qpn=77 gid=%s receive_psn=500", IPV6.hostAddress());
            linux.ask("fill offset=0 length=5001 seed=1");
            linux.ask("word offset=8192 value=40");
            linux.ask("receive offset=30000 length=3000");

            String output = lab.host(Jrxe.command("request", "--bind", IPV6.hostAddress(), "--qpn", 77))
                    .with("--peer", IPV6.guestAddress(), "--peer-qpn", end.text("qpn"))
                    .with("--remote-addr", end.text("address"), "--remote-rkey", end.text("rkey"))
                    .with("--sq-psn", 500, "--timeout", 18, "--max-rd-atomic", 1)
                    .with("read:5001", "write:4097@10000", "read:4097@10000")
                    .with("fetch-add:2@8192", "cmp-swap:42:99@8192", "send-imm:3000:5")
                    .output();

            assertThat(output)
                    .contains("CRC-32 0x%08x".formatted(crc32(PeerData.pattern(1, 5001))))
                    .contains("4097 of 4097 bytes checked", "the word was 0x28", "the word was 0x2a");
            assertThat(linux.word(8192)).isEqualTo(99);
            assertThat(linux.awaitSuccess("receive").fields())
                    .containsEntry("length", "3000")
                    .containsEntry("immediate", "5");
        }
    }

    private static long crc32(byte[] bytes) {
        CRC32 crc = new CRC32();
        crc.update(bytes);
        return crc.getValue();
    }
}
