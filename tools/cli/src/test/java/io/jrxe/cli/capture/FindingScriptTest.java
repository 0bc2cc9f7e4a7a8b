package io.jrxe.cli.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.analyzer.Analysis;
import io.jrxe.analyzer.replay.Replays;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.cli.Invocation;
import io.jrxe.script.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FindingScriptTest {
    private static final Path KERNEL = Path.of("../analyzer/src/test/resources/kernel");

    @TempDir
    Path folder;

    private static String convert(Analysis analysis) throws IOException {
        Report report = analysis.run();
        assertThat(Replays.candidates(analysis, report, report.findings().get(0)))
                .as("%s", report.findings())
                .anySatisfy(
                        text -> assertThat(Script.parse("replay", text).run().failure())
                                .as(text)
                                .isEmpty());
        return FindingScript.of(analysis, report, 1).text();
    }

    /** The second column is what the capture's README says was done to the kernel, in the script's words. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            loss-write-middle.a   | drop psn=1005              | NAK_SEQUENCE_ERROR psn=1005
            loss-write-middle.b   | drop psn=1005              | WRITE_MIDDLE psn=1005 lost
            loss-send-tail.a      | timeout=17                 | cannot tell
            loss-send-tail.b      | timeout=17                 | psn=1003 lost
            loss-ack.a            | cannot tell                | psn=1001 lost
            loss-ack.b            | responder drop psn=1001    | ACK psn=1001 lost
            loss-atomic-ack.a     | cannot tell                | FETCH_ADD psn=1001 lost
            loss-atomic-ack.b     | responder drop psn=1001    | ATOMIC_ACKNOWLEDGE psn=1001 lost
            loss-read-response.a  | responder drop psn=1005    | READ_REQUEST psn=1005
            loss-read-response.b  | responder drop psn=1005    | READ_REQUEST psn=1005
            retry-exceeded.a      | timeout=16 retry_cnt=3     | RETRY_EXC_ERR
            rnr-recovered         | post responder RECV        | SEND SUCCESS
            rnr-exceeded          | rnr_retry=3                | RNR_RETRY_EXC_ERR
            access-bad-rkey       | rkey=responder+1           | REM_ACCESS_ERR
            access-read-overrun   | va=responder+              | READ REM_ACCESS_ERR
            send-too-long         | recv_size=1024             | REM_OP_ERR
            ird-exceeded-loss.a   | ird=2                      | READ RETRY_EXC_ERR
            ird-exceeded-loss.b   | ird=2                      | READ RETRY_EXC_ERR
            ird-zero              | ird=0                      | REM_INV_REQ_ERR
            cm-reject-no-listener | Nothing listens            | REJECTED reason=8
            cm-rep-lost.a         | fault server drop          | CM_REP lost
            cm-rep-lost.b         | fault server drop          | CM_REP lost
            """)
    void theKernelsFaultBecomesAShortScriptWithItsCauseAndEffect(String name, String cause, String effect)
            throws IOException {
        String text = convert(Analysis.of(KERNEL.resolve(name + ".pcap")));

        assertThat(text).contains(cause, effect).doesNotContain("192.0.2.", "data=", "0x");
        assertThat(text.lines()).hasSizeLessThan(45);
    }

    @Test
    void anNfsServersLateWriteMeetsAnInvalidatedKey() throws IOException {
        assertThat(convert(Analysis.of(KERNEL.resolveSibling("nfs/answers-twice.pcap.gz"))))
                .contains("INVALIDATE rkey=chunk", "WRITE REM_ACCESS_ERR")
                .doesNotContain("198.51.100.", "0x");
    }

    @Test
    void theOtherEndSettlesWhichPacketToLose() throws IOException {
        assertThat(convert(
                        Analysis.of(KERNEL.resolve("loss-ack.a.pcap")).withOtherEnd(KERNEL.resolve("loss-ack.b.pcap"))))
                .contains("ACK psn=1001 lost");
    }

    /** Statements are parted by semicolons. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            node a sq_psn=0xffffe0; node b size=1M; fault a drop psn=3 nth=1; post a WRITE length=200k; wait 1s | WRITE_MIDDLE psn=3 lost
            node a; node b ird=2; fault b stall; post a READ count=3; wait 1ms; heal b; wait 1ms                | REM_INV_REQ_ERR
            node a; node b recv=1 recv_size=1k; post a SEND length=3k; wait 1ms                                | recv_size=1024
            node a; node b; post a FETCH_ADD va=b+4; wait 1ms                                                  | va=responder+4
            peer a; node b recv=2; a > b SEND_FIRST psn=0; a > b SEND_FIRST psn=1; wait 1ms                    | SEND_FIRST psn=1
            node a; node b; post a WRITE length=2k imm=5; wait 2ms; post b RECV; wait 2ms                      | WRITE_LAST_WITH_IMMEDIATE psn=1
            node a; peer b; post a READ length=3k; a > b READ_REQUEST; b > a READ_RESPONSE_FIRST psn=0 payload=1024; b > a NAK_REMOTE_ACCESS_ERROR psn=1; wait 1ms | READ REM_ACCESS_ERR
            node a; node b; listen b; connect a; expect event b CONNECT_REQUEST; reject b; wait 1ms            | reject server
            node a; node b; fault a drop; connect a; expect event a UNREACHABLE                                | UNREACHABLE
            """)
    void theEnginesOwnFaultComesBack(String script, String line) throws IOException {
        Path capture = folder.resolve("a.pcap");
        Invocation.of(
                        "script",
                        Files.writeString(folder.resolve("a.rxe"), script.replace("; ", "\n")),
                        "--pcap",
                        capture)
                .exits(0);

        assertThat(convert(Analysis.of(capture))).contains(line);
    }

    @Test
    void aFindingThatIsNoFaultIsRefused() throws IOException {
        Analysis analysis = Analysis.of(KERNEL.resolve("rnr-recovered.pcap"));

        assertThatThrownBy(() -> FindingScript.of(analysis, analysis.run(), 2))
                .hasMessageContaining("linux-quirk, is no loss or refusal");
    }
}
