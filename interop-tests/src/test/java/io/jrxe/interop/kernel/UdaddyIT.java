package io.jrxe.interop.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.IpVersion;
import io.jrxe.interop.support.KernelLab;
import io.jrxe.interop.support.KernelLabExtension;
import io.jrxe.interop.support.LabCapture;
import io.jrxe.interop.support.Running;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** SIDR, and datagrams with immediate data, between {@link UdaddyProgram} and the stock {@code udaddy}. */
@ExtendWith(KernelLabExtension.class)
class UdaddyIT {
    @ParameterizedTest(name = "{0} serves, {1}")
    @CsvSource({"JRXE, IPV4", "JRXE, IPV6", "LINUX, IPV4", "LINUX, IPV6"})
    void datagramsReachTheQpThatSidrNames(Side server, IpVersion ip, KernelLab lab, @TempDir Path folder) {
        Command jrxe = lab.hostJava(UdaddyProgram.class, ip.hostAddress());
        Command stock =
                lab.guest("udaddy", "-b", ip.guestAddress(), "-C", UdaddyProgram.MESSAGES, "-S", UdaddyProgram.SIZE);
        try (LabCapture capture = lab.capture(folder.resolve("udaddy.pcap"));
                Running serving = (server == Side.JRXE ? jrxe : stock).start()) {
            Command client;
            if (server == Side.JRXE) {
                serving.awaitLine("listening");
                client = stock.with("-s", ip.hostAddress());
            } else {
                lab.awaitGuestCmListener(UdaddyProgram.PORT);
                client = jrxe.with(ip.guestAddress());
            }

            assertThat(client.output() + serving.awaitExit().assertSuccess().out())
                    .contains("data transfers complete");
            assertThat(CmMessage.in(capture.finish())).containsExactly(CmMessage.SIDR_REQ, CmMessage.SIDR_REP);
        }
    }
}
