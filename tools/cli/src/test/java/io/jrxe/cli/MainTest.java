package io.jrxe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.cli.capture.AnalyzeCommand;
import io.jrxe.cli.support.Syntax;
import java.io.IOException;
import java.net.DatagramSocket;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MainTest {
    @Test
    void withoutArgumentsItPrintsItsHelpAsAnError() {
        Invocation bare = Invocation.of("").exits(2);
        assertThat(bare.out()).isEmpty();
        assertThat(bare.err()).isEqualTo(Invocation.of("--help").exits(0).out());
    }

    @Test
    void theHelpGivesEachCommandOneLine() {
        List<String> lines = Invocation.of("--help")
                .exits(0)
                .out()
                .lines()
                .dropWhile(line -> !line.equals("Commands:"))
                .skip(1)
                .toList();

        assertThat(lines)
                .hasSameSizeAs(Main.commandLine().getSubcommands().keySet())
                .allMatch(line -> line.matches("  [a-z]+ +[A-Z].+\\."))
                .noneMatch(line -> line.contains("A Software RoCE device"));
    }

    @Test
    void completionOffersValuesAsTheyAreTypedAndLeavesFilesToTheShell() {
        assertThat(Invocation.of("completion").exits(0).out())
                .contains(
                        "(\"256\" \"512\" \"1024\" \"2048\" \"4096\")",
                        "(\"strict\" \"linux\" \"connectx\")",
                        "-o default jrxe")
                .doesNotContain("MTU_", "+o default");
    }

    @ParameterizedTest
    @ValueSource(strings = {"EINVAL", "EACCES", "EADDRINUSE", "EADDRNOTAVAIL", "ENOMEM"})
    void anInjectedRefusalIsAFailureAndNotBadUsage(String errno) {
        assertThat(Invocation.of("demo --fault", "fail call=post_send errno=" + errno)
                        .exits(1)
                        .err())
                .contains("fault rule", errno);
    }

    @ParameterizedTest
    @ValueSource(strings = {"demo", "serve", "request", "pingpong", "rping", "perf"})
    void helpHasTheDeviceFlagsAndAnExample(String command) {
        assertThat(Invocation.of(command + " --help").exits(0).out())
                .contains(
                        "--bind",
                        "--profile",
                        "--pcap",
                        "--trace",
                        "--fault",
                        "--limit",
                        "--seed",
                        "--icrc",
                        "--no-offload")
                .containsSubsequence("Examples:", "jrxe " + command);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nonsense | nonsense
            pingpong --bind 0.0.0.0:0 | name one address
            serve --bind 0.0.0.0:0 --peer 127.0.0.1:1 | name one address
            serve --bind 127.0.0.1:0 --peer 0.0.0.0 | does not name one device
            pingpong --bind 203.0.113.9:0 | not an address of this machine
            pingpong --bind 127.0.0.1:65536 | port 65536
            pingpong --bind 127.0.0.1:0 --listen 203.0.113.9 -p 0 --fault drop | cannot listen
            pingpong -m 1000 | not one of 256
            pingpong -q 2 | needs --type srq
            pingpong --type srq -r 15 | --rx-depth 15
            pingpong --type srq -q 256 | --num-qp 256
            pingpong --bind 127.0.0.1:0 --type ud -s 4097 | one datagram
            rping | either -s
            rping -s -c | either -s
            rping -c | needs -a
            rping -c -P | for the server
            rping -s -I 127.0.0.1 | for the client
            rping -s -S 22 | -S 22
            rping -s -a 0.0.0.0 | name one address
            rping -c -a ::1 | another IP version
            rping -c -a 127.0.0.1 | this device's own
            rping -s --cm-timeout 25 | --cm-timeout 25
            pingpong -n 0 | --iters 0
            pingpong -i 2 | --ib-port 2
            pingpong --timeout 32 | --timeout 32
            demo --fault explode | explode
            demo --limit max_fun=1 | max_qp_rd_atom
            demo --limit max_sge=33 | 33 is outside
            demo --pcap no/such/folder.pcap --fault drop | cannot write
            demo --bind 127.0.0.1:0 | needs --udp
            serve | --peer
            serve --bind 127.0.0.1:0 --peer 127.0.0.1:1 --addr 0x1004 | multiple of 8
            serve --bind 127.0.0.1:0 --peer 127.0.0.1:1 --rkey 0x100000000 | 32 bits
            serve --bind 127.0.0.1:0 --peer 127.0.0.1:1 --rq-psn 0x1000000 | --rq-psn 16777216
            serve --bind 127.0.0.1:0 --peer 127.0.0.1:1 --max-dest-rd-atomic 129 | 129
            serve --bind 127.0.0.1:0 --peer ::1 | another IP version
            request --bind 127.0.0.1:0 --peer 127.0.0.1:1 write:8 | needs --remote-addr
            request --peer 127.0.0.1:1 cmp-swap:1 | COMPARE:SWAP
            request --peer 127.0.0.1:1 send:8@8 | is not send:SIZE
            perf fast | write-bw
            perf write-bw --in-process --seconds 0 | more than 0
            perf write-bw --in-process --size 1G --qps 2 | --size
            """)
    void badUsageGetsOneLine(String line, String cause) {
        Invocation run = Invocation.of(line).exits(2);
        assertThat(run.err()).hasLineCount(1).contains(cause);
        assertThat(run.out()).isEmpty();
    }

    @Test
    void anUnwritableFileIsNamedOnce() {
        assertThat(Invocation.of("demo --pcap no/such/folder.pcap").exits(2).err())
                .containsOnlyOnce("folder.pcap");
    }

    @Test
    void onlyTheNamedCommandIsPrepared() {
        assertThat(Main.neededFor("analyze", "demo")).containsExactly(AnalyzeCommand.class);
        assertThat(Main.neededFor("--help", "analyze"))
                .hasSameSizeAs(Main.commandLine().getSubcommands().keySet());
    }

    @Test
    void aTakenPortGetsOneLine() throws IOException {
        try (DatagramSocket taken = new DatagramSocket(Syntax.deviceAddress("127.0.0.1:0"))) {
            assertThat(Invocation.of("pingpong --bind 127.0.0.1:" + taken.getLocalPort())
                            .exits(2)
                            .err())
                    .hasLineCount(1)
                    .contains("port " + taken.getLocalPort(), "EADDRINUSE");
        }
    }

    @Test
    void anArgumentCannotSteerTheTerminal() {
        assertThat(Invocation.of("demo --seed", "1\n\033[2J").exits(2).err())
                .hasLineCount(1)
                .doesNotContain("\033");
    }
}
