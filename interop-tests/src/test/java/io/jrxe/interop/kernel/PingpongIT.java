package io.jrxe.interop.kernel;

import static io.jrxe.interop.support.DropRule.every;
import static io.jrxe.interop.support.DropRule.first;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.DropRule;
import io.jrxe.interop.support.IpVersion;
import io.jrxe.interop.support.Jrxe;
import io.jrxe.interop.support.KernelLab;
import io.jrxe.interop.support.KernelLabExtension;
import io.jrxe.interop.support.Running;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code jrxe pingpong} with the stock pingpong programs, which echo their bytes so that {@code -c} can check. */
@ExtendWith(KernelLabExtension.class)
class PingpongIT {
    private static final int PORT = 18_515;
    private static final int ROUNDS = 100;
    private static final int LOSSES = 5;

    @ParameterizedTest(name = "{0} serves, {1}, -s {2} -m {3}")
    @CsvSource({"JRXE, IPV4, 4096, 1024", "JRXE, IPV6, 20001, 4096", "LINUX, IPV4, 1, 256", "LINUX, IPV6, 4096, 1024"})
    void completes(Side server, IpVersion ip, int size, int mtu, KernelLab lab) {
        play(lab, "rc", server, ip.hostAddress(), ip.guestGidIndex(), "-s", size, "-m", mtu);
    }

    /** Each pair of rows begins with the defaults, which must agree. */
    @ParameterizedTest(name = "{0}: {1} serves, {2}, {3}")
    @CsvSource({
        "uc, JRXE, IPV4, -r 500",
        "uc, LINUX, IPV6, -s 2501 -m 512",
        "ud, LINUX, IPV4, -r 500",
        "ud, JRXE, IPV6, -s 4095",
        "srq, JRXE, IPV4, -r 500",
        "srq, LINUX, IPV6, -q 3 -r 8 -s 3001"
    })
    void theSiblingsComplete(String type, Side server, IpVersion ip, String flags, KernelLab lab) {
        play(lab, type, server, ip.hostAddress(), ip.guestGidIndex(), List.of(flags.split(" ")));
    }

    /** GID 0, which people try first, is link-local. */
    @Test
    void completesOverLinkLocalAddresses(KernelLab lab) {
        play(lab, "rc", Side.LINUX, "fe80::ff:fe00:1%lab0", 0);
    }

    /** The losses end early: the stock program exits at once, so nobody would repeat its last ACK. */
    @ParameterizedTest(name = "{0} serves, {1}")
    @CsvSource({"JRXE, IPV4", "JRXE, IPV6", "LINUX, IPV4", "LINUX, IPV6"})
    void completesDespiteLoss(Side server, IpVersion ip, KernelLab lab) {
        List<DropRule> rules = List.of(
                lab.drop(Side.JRXE.outbound(), every(11), first(LOSSES)),
                lab.drop(Side.LINUX.outbound(), every(13), first(LOSSES)));

        play(lab, "rc", server, ip.hostAddress(), ip.guestGidIndex());

        assertThat(rules).map(DropRule::dropped).containsOnly((long) LOSSES);
    }

    private static void play(KernelLab lab, String type, Side server, String bind, int gidIndex, Object... flags) {
        List<Object> common = List.of("-p", PORT, "-n", ROUNDS, "-c", "-e", List.of(flags));
        // An emulated guest can stall for longer than the default timeout's retries last.
        Command jrxe = lab.host(
                Jrxe.command("pingpong", "--type", type, "--bind", bind, "--timeout", 17, "--wait", 60, common));
        Command stock = lab.guest("ibv_" + type + "_pingpong", "-g", gidIndex, common);
        boolean jrxeServes = server == Side.JRXE;
        try (Running serving = (jrxeServes ? jrxe.with("--listen", KernelLab.HOST_CONTROL_ADDRESS) : stock).start()) {
            Command client;
            if (jrxeServes) {
                serving.awaitLine("waiting for a client");
                client = stock.with(KernelLab.HOST_CONTROL_ADDRESS);
            } else {
                lab.awaitGuestListener(PORT);
                client = jrxe.with(KernelLab.GUEST_CONTROL_ADDRESS);
            }

            assertFinished(client.output());
            assertFinished(serving.awaitExit().assertSuccess().out());
        }
    }

    /** The stock program reports wrong data, but still exits with 0. */
    private static void assertFinished(String output) {
        assertThat(output).contains(ROUNDS + " iters in").doesNotContain("invalid data");
    }
}
