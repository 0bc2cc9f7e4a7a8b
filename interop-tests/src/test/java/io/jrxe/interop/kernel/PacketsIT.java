package io.jrxe.interop.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.Profile;
import io.jrxe.interop.support.IpVersion;
import io.jrxe.interop.support.KernelLab;
import io.jrxe.interop.support.KernelLabExtension;
import io.jrxe.interop.support.LabCapture;
import io.jrxe.interop.support.Scapy;
import io.jrxe.interop.support.Tshark;
import io.jrxe.interop.support.Tshark.Frame;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the packets look like at the guest's interface, and in jrxe's own capture. */
@ExtendWith(KernelLabExtension.class)
class PacketsIT {
    /** DSCP 26 and ECT(0), as RoCE networks commonly use. */
    private static final int TRAFFIC_CLASS = 106;

    @ParameterizedTest(name = "{0}, offload {1}")
    @CsvSource({"IPV4, true", "IPV4, false", "IPV6, true"})
    void haveRightIcrcsAndHeaders(IpVersion ip, boolean offload, KernelLab lab, @TempDir Path folder)
            throws IOException {
        Path own = folder.resolve("jrxe.pcap");
        Path atGuest;
        try (LabCapture capture = lab.captureAtGuest(folder.resolve("guest.pcap"));
                Connection connection = new Connection(lab, new Setup(Side.JRXE, ip, 256, Profile.STRICT, offload))) {
            connection.connect("timeout=0 traffic_class=" + TRAFFIC_CLASS, "");
            connection.jrxe.ask("capture file=%s", own);
            connection.transfer(Operation.WRITE_WITH_IMMEDIATE, 100 * 256 + 1); // more than one batch holds
            connection.transfer(Operation.SEND, 1001);
            connection.transfer(Operation.READ, 5001);
            connection.fetchAdds(2);
            atGuest = capture.finish();
        }

        assertThat(Scapy.assertIcrcsRight(own)).isEqualTo(Scapy.assertIcrcsRight(atGuest));
        List<Frame> seen = frames(atGuest);
        List<Frame> fromJrxe = from(ip.hostAddress(), seen);
        List<Frame> fromLinux = from(ip.guestAddress(), seen);
        assertThat(fromJrxe)
                .hasSize(101 + 4 + 1 + 2)
                .map(frame -> frame.number(ip == IpVersion.IPV4 ? "ip.dsfield" : "ipv6.tclass"))
                .containsOnly((long) TRAFFIC_CLASS);
        assertThat(from(ip.guestAddress(), frames(own)))
                .as("the kernel's packets as jrxe recorded them, identifications included")
                .isEqualTo(fromLinux);
        if (ip == IpVersion.IPV4) {
            assertThat(fromLinux).anyMatch(frame -> frame.number("ip.id") != 0);
            assertThat(fromJrxe.stream().anyMatch(frame -> frame.number("ip.id") != 0))
                    .as("the kernel numbered the packets of a batch")
                    .isEqualTo(offload);
        }
    }

    /** IPv6 and a WRITE with immediate data make the longest headers that go with a full payload. */
    @ParameterizedTest(name = "link {0}, path {1}")
    @CsvSource({"1500, 1024", "2143, 1024", "2144, 2048", "4191, 2048", "4192, 4096"})
    void fitTheInterface(int linkMtu, int activeMtu, KernelLab lab) throws IOException {
        String usual = lab.host("cat", "/sys/class/net/lab0/mtu").output().strip();
        lab.host("ip", "link", "set", "lab0", "mtu", linkMtu).output();
        try (Connection connection =
                new Connection(lab, new Setup(Side.JRXE, IpVersion.IPV6, activeMtu, Profile.STRICT, true))) {
            connection.connect("", "");

            assertThat(connection.jrxeActiveMtu()).isEqualTo(activeMtu);
            connection.transfer(Operation.WRITE_WITH_IMMEDIATE, activeMtu);
            connection.transfer(Operation.SEND, 10 * activeMtu);
        } finally {
            lab.host("ip", "link", "set", "lab0", "mtu", usual).output();
        }
    }

    private static List<Frame> frames(Path capture) {
        return Tshark.fields(
                capture,
                "infiniband",
                "_ws.col.Source",
                "ip.id",
                "ip.flags",
                "ip.dsfield",
                "ipv6.tclass",
                "udp.srcport",
                "infiniband.bth.psn",
                "infiniband.invariant.crc");
    }

    private static List<Frame> from(String address, List<Frame> frames) {
        return frames.stream()
                .filter(frame -> frame.text("_ws.col.Source").equals(address))
                .toList();
    }
}
