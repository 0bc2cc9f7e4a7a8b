package io.jrxe.interop.kernel;

import static io.jrxe.interop.kernel.CmMessage.DREP;
import static io.jrxe.interop.kernel.CmMessage.DREQ;
import static io.jrxe.interop.kernel.CmMessage.REJ;
import static io.jrxe.interop.kernel.CmMessage.REP;
import static io.jrxe.interop.kernel.CmMessage.REQ;
import static io.jrxe.interop.kernel.CmMessage.RTU;
import static io.jrxe.interop.support.DropRule.first;
import static io.jrxe.interop.support.DropRule.repeats;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.DropRule;
import io.jrxe.interop.support.IpVersion;
import io.jrxe.interop.support.Jrxe;
import io.jrxe.interop.support.KernelLab;
import io.jrxe.interop.support.KernelLabExtension;
import io.jrxe.interop.support.LabCapture;
import io.jrxe.interop.support.Result;
import io.jrxe.interop.support.Running;
import io.jrxe.interop.support.Tshark;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code jrxe rping} with the stock {@code rping}. The expected CM messages are those that two Linux hosts exchange. */
@ExtendWith(KernelLabExtension.class)
class RpingIT {
    private static final int PORT = 7174;

    /** More than the 58 after which the text repeats. */
    private static final int PINGS = 60;

    private final KernelLab lab;

    @TempDir
    Path folder;

    RpingIT(KernelLab lab) {
        this.lab = lab;
    }

    @ParameterizedTest(name = "{0} serves, {1}, -S {2}")
    @CsvSource({"JRXE, IPV4, 23", "JRXE, IPV6, 20001", "LINUX, IPV4, 65535", "LINUX, IPV6, 64"})
    void completes(Side server, IpVersion ip, int size) {
        try (LabCapture capture = captureAt(server)) {
            play(server, ip, PINGS, size);

            assertThat(CmMessage.in(capture.finish())).containsExactly(REQ, REP, RTU, DREQ, DREP);
        }
    }

    @ParameterizedTest(name = "{0} rejects")
    @EnumSource
    void aPortWithoutAListenerIsRejected(Side server) {
        IpVersion ip = IpVersion.IPV4;
        try (LabCapture capture = captureAt(server);
                Running elsewhere = serve(server, ip, 64)) {
            Result client = client(server.other(), ip).with("-p", 7999, "-C", 1).run();

            if (server == Side.JRXE) {
                assertThat(client.assertStatus(255).err()).contains("RDMA_CM_EVENT_REJECTED, error 8");
            } else {
                assertThat(client.assertStatus(1).err()).hasLineCount(1).contains("reason 8");
            }
            assertThat(elsewhere.isAlive()).isTrue();
            Path file = capture.finish();
            assertThat(CmMessage.in(file))
                    .containsExactly(REQ, REJ)
                    .isEqualTo(CmMessage.betweenLinuxHosts("cm-reject-no-listener"));
            assertThat(Tshark.fields(file, "infiniband.cm.rej.reason == 8", "frame.number"))
                    .hasSize(1);
        }
    }

    @ParameterizedTest(name = "{0} serves")
    @EnumSource
    void aLostReplyIsSentAgainUnasked(Side server) {
        DropRule loss = lab.drop(server.outbound(), REP.match(), first(1));
        // Linux repeats its REQ under a second after the second REP is due, and a busy machine can be later than that.
        lab.drop(Side.LINUX.outbound(), REQ.match(), repeats());
        try (LabCapture capture = captureAt(server)) {
            play(server, IpVersion.IPV4, 1, 100);

            Path file = capture.finish();
            assertThat(loss.dropped()).isOne();
            assertThat(CmMessage.in(file))
                    .containsExactly(REQ, REP, REP, RTU, DREQ, DREP)
                    .isEqualTo(CmMessage.betweenLinuxHosts("cm-rep-lost.b"));
            String gap = "frame.time_delta_displayed";
            assertThat(Double.parseDouble(
                            Tshark.fields(file, REP.filter(), gap).get(1).text(gap)))
                    .as("seconds between the REPs, for a CM timeout of 4.3")
                    .isBetween(3.5, 8.0);
        }
    }

    private void play(Side server, IpVersion ip, int pings, int size) {
        try (Running serving = serve(server, ip, size)) {
            List<String> returned = client(server.other(), ip)
                    .with("-C", pings, "-S", size, "-V", "-v")
                    .output()
                    .lines()
                    .filter(line -> line.startsWith("ping data: rdma-ping-"))
                    .toList();

            assertThat(returned).hasSize(pings);
            assertThat(serving.awaitExit().assertSuccess().out().lines())
                    .containsSequence(
                            returned.stream().map(line -> "server " + line).toList());
        }
    }

    private Running serve(Side side, IpVersion ip, int size) {
        Running server = rping(side)
                .with("-s", "-a", address(side, ip), "-S", size, "-V", "-v")
                .start();
        if (side == Side.JRXE) {
            server.awaitLine("waiting for a client");
        } else {
            lab.awaitGuestCmListener(PORT);
        }
        return server;
    }

    private Command client(Side side, IpVersion ip) {
        return rping(side).with("-c", "-I", address(side, ip), "-a", address(side.other(), ip));
    }

    /** A long ACK timeout also delays a repeated REQ, which leaves a slow guest time for its REP. */
    private Command rping(Side side) {
        return side == Side.JRXE ? lab.host(Jrxe.command("rping", "--timeout", 20)) : lab.guest("rping");
    }

    private LabCapture captureAt(Side side) {
        Path file = folder.resolve("rping.pcap");
        return side == Side.JRXE ? lab.capture(file) : lab.captureAtGuest(file);
    }

    private static String address(Side side, IpVersion ip) {
        return side == Side.JRXE ? ip.hostAddress() : ip.guestAddress();
    }
}
