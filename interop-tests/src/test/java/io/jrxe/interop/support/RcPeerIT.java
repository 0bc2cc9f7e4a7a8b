package io.jrxe.interop.support;

import static io.jrxe.interop.support.PeerData.digest;
import static io.jrxe.interop.support.PeerData.pattern;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.jrxe.interop.support.RcPeer.Reply;
import io.jrxe.interop.support.Tshark.Frame;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The peer against itself, so that a failure against jrxe is not the peer's. */
@ExtendWith(KernelLabExtension.class)
class RcPeerIT {
    private static final int REGION = 2 << 20;
    private static final int BEFORE_WRAP = 0xFF_FFFE;

    private KernelLab lab;
    private RcPeer active;
    private RcPeer passive;
    private Reply target;

    @BeforeEach
    void createPeers(KernelLab lab) {
        this.lab = lab;
        active = lab.rcPeer();
        passive = lab.rcPeer();
    }

    @AfterEach
    void closePeers() throws IOException {
        active.close();
        passive.close();
    }

    @ParameterizedTest
    @CsvSource({"IPV4, 256, 0", "IPV4, 1024, 1", "IPV6, 256, 10001", "IPV4, 4096, 1048577", "IPV6, 4096, 8192"})
    void movesCheckedData(IpVersion ip, int mtu, int length) throws IOException {
        connect(ip, "mtu=" + mtu);
        List<String> requests = List.of(
                "send", "send immediate=0xf1020304", "write " + remote(), "write immediate=0xf1020304 " + remote());
        for (int seed = 0; seed < requests.size(); seed++) {
            String request = requests.get(seed);
            boolean immediate = request.contains("immediate");
            boolean received = immediate || request.equals("send");
            if (received) {
                passive.ask("receive offset=0 length=%d", REGION);
            }
            active.ask("fill offset=3 length=%d seed=%d", length, seed);
            active.ask("%s offset=3 length=%d", request, length);

            assertThat(active.awaitSuccess("send").number("id")).isEqualTo(seed);
            if (received) {
                Reply completion = passive.awaitSuccess("receive");
                assertThat(completion.number("length")).as(request).isEqualTo(length);
                assertThat(completion.fields().get("immediate")).isEqualTo(immediate ? "" + 0xF102_0304L : null);
            }
            assertThat(passive.digest(0, length)).as(request).isEqualTo(digest(pattern(seed, length)));
            assertThat(passive.word(length)).as("the bytes after the message").isZero();
        }

        passive.ask("fill offset=0 length=%d seed=99", length);
        active.ask("read offset=5 length=%d %s", length, remote());
        assertThat(active.awaitSuccess("send").text("opcode")).isEqualTo("RDMA_READ");
        assertThat(active.digest(5, length)).isEqualTo(digest(pattern(99, length)));
    }

    @Test
    void runsAtomics() throws IOException {
        connect(IpVersion.IPV4, "ord=4 ird=4");
        long start = 0xF000_0000_0000_0001L;
        passive.ask("word offset=0 value=0x%x", start);

        active.ask("compare_swap offset=0 compare=1 swap=2 %s", remote());
        active.ask("compare_swap offset=8 compare=0x%x swap=100 %s", start, remote());
        active.ask("fetch_add offset=16 add=7 count=3 %s", remote());

        long[] originals = {start, start, 100, 107, 114};
        for (int i = 0; i < originals.length; i++) {
            assertThat(active.awaitSuccess("send").number("id")).isEqualTo(i);
            assertThat(active.word(8L * i)).isEqualTo(originals[i]);
        }
        assertThat(passive.word(0)).isEqualTo(121);
    }

    @Test
    void readsAListIntoConsecutiveRanges() throws IOException {
        connect(IpVersion.IPV6, "ord=3 ird=3");
        passive.ask("fill offset=0 length=30000 seed=1");

        active.ask("read offset=0 length=3000 count=10 %s", remote());

        for (int i = 0; i < 10; i++) {
            active.awaitSuccess("send");
        }
        assertThat(active.digest(0, 30_000)).isEqualTo(digest(pattern(1, 30_000)));
    }

    @Test
    void reportsFailures() throws IOException {
        assertThatThrownBy(() -> active.ask("state")).hasMessageContaining("open comes first");
        assertThatThrownBy(() -> active.ask("open size=0")).hasMessageContaining("at least 1");
        assertThatThrownBy(() -> active.ask("open size=8 gid_index=9")).hasMessageContaining("no GID at index 9");
        connect(IpVersion.IPV4, "");
        assertThatThrownBy(() -> active.digest(1, REGION)).hasMessageContaining("leave the region");
        assertThatThrownBy(() -> active.ask("send offset=0")).hasMessageContaining("length");
        assertThatThrownBy(() -> active.ask("poll queue=send seconds=0")).hasMessageContaining("no send completion");
        assertThat(active.ask("state").text("state")).isEqualTo("RTS");

        active.ask("write offset=0 length=8 address=%d rkey=%d", target.number("address"), target.number("rkey") ^ 1);

        assertThat(active.ask("poll queue=send").fields()).contains(entry("status", "REM_ACCESS_ERR"));
        assertThat(active.ask("state").text("state")).isEqualTo("ERR");
    }

    /** Two peers would agree on a setting that both ignore or byte-swap, so this sends to a host side that is silent. */
    @ParameterizedTest
    @EnumSource
    void putsItsSettingsOnTheWire(IpVersion ip, @TempDir Path folder) throws IOException {
        active.ask("open size=%d gid_index=%d", REGION, ip.guestGidIndex());
        active.ask("connect qpn=77 gid=%s send_psn=%d mtu=4096 ord=2 ird=1 timeout=0", ip.hostAddress(), BEFORE_WRAP);
        Path file;
        try (LabCapture capture = lab.capture(folder.resolve("peer.pcap"))) {
            long sent = active.ask("counters").number("sent_pkts");
            active.ask("send offset=0 length=4100 immediate=0x01020304");
            active.ask("fetch_add offset=0 address=8 rkey=9 add=5 count=3");
            for (long end = System.nanoTime() + 60_000_000_000L;
                    active.ask("counters").number("sent_pkts") < sent + 4; ) {
                assertThat(end - System.nanoTime()).as("time left to send").isPositive();
            }
            lab.guest("busybox", "ping", "-c", 1, ip.hostAddress()).output(); // queues behind those packets
            file = capture.finish();
        }

        List<Frame> frames = Tshark.fields(
                file,
                "infiniband.bth.destqp == 77 && " + (ip == IpVersion.IPV4 ? "ip" : "ipv6"),
                "infiniband.bth.psn",
                "udp.length",
                "infiniband.immdt",
                "infiniband.atomiceth.swapdt");
        assertThat(frames)
                .as("ORD 2 holds back the third atomic")
                .map(frame -> frame.text("infiniband.bth.psn"))
                .containsExactly("16777214", "16777215", "0", "1");
        assertThat(frames.get(0).number("udp.length")).isEqualTo(8 + 12 + 4096 + 4);
        assertThat(frames.get(1).text("infiniband.immdt")).isEqualTo("01020304");
        assertThat(frames.get(2).number("infiniband.atomiceth.swapdt")).isEqualTo(5);
        assertThat(Scapy.assertIcrcsRight(file)).isEqualTo(4);
    }

    @Test
    void answersAProgramOnTheHostSide() {
        assertThat(lab.hostJava(Dialler.class, lab.rcPeerPort()).output()).isEqualTo(digest(pattern(4, 9000)));
        assertThatThrownBy(() -> RcPeer.dial(lab.rcPeerPort())).hasMessageContaining("outside the lab");
    }

    static final class Dialler {
        private Dialler() {}

        public static void main(String[] arguments) throws IOException {
            try (RcPeer peer = RcPeer.dial(Integer.parseInt(arguments[0]))) {
                peer.ask("open size=9000");
                peer.ask("fill offset=0 length=9000 seed=4");
                System.out.print(peer.digest(0, 9000));
            }
        }
    }

    private void connect(IpVersion ip, String settings) throws IOException {
        Reply source = active.ask("open size=%d gid_index=%d", REGION, ip.guestGidIndex());
        target = passive.ask("open size=%d gid_index=%d", REGION, ip.guestGidIndex());
        String request = "connect qpn=%s gid=%s send_psn=%d receive_psn=%d " + settings;
        active.ask(request, target.text("qpn"), target.text("gid"), BEFORE_WRAP, 500);
        passive.ask(request, source.text("qpn"), source.text("gid"), 500, BEFORE_WRAP);
    }

    private String remote() {
        return "address=" + target.text("address") + " rkey=" + target.text("rkey");
    }
}
