package io.jrxe.script;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.script.recording.Check;
import io.jrxe.script.recording.Recording;
import io.jrxe.script.run.RunOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each statement does what the reference says, and each kind of expectation fails when it should. */
class LanguageTest {
    private static final String NODES = "node a\nnode b\n";

    static Recording passes(String text) {
        Recording recording = Script.parse("test", text).run();
        assertThat(recording.report(40)).isEmpty();
        return recording;
    }

    @Test
    void theExampleOfTheGuidePasses() throws IOException {
        Matcher example = Pattern.compile("(?s)```rxe\\R(.*?)```")
                .matcher(Files.readString(Path.of("../../docs/guide/scripts.md")));
        assertThat(example.find()).isTrue();
        assertThat(passes(example.group(1)).count(Check.Outcome.MET)).isEqualTo(9);
    }

    @Test
    void theConnectionManagerNegotiatesDepths() {
        passes("""
                node a ird=2 ord=8 rnr_retry=3
                node b recv=1 min_rnr_timer=5
                listen b
                connect a data="hi"
                a > b CM_REQ responder_resources=2 initiator_depth=8
                expect event b CONNECT_REQUEST responder_resources=8 initiator_depth=2 data="hi"
                accept b ord=3 refused=EINVAL
                accept b ird=4
                b > a CM_REP responder_resources=4 initiator_depth=2
                expect event a ESTABLISHED
                a > b CM_RTU
                expect event b ESTABLISHED
                expect qp a RTS ord=4 ird=2 rnr_retry=3
                expect qp b min_rnr_timer=5 rnr_retry=7
                post a SEND data="hello"
                a > b SEND_ONLY psn=+0
                b > a ACK psn=+0
                expect completion b RECV data="hello"
                disconnect a
                expect event b DISCONNECTED
                disconnect b
                b > a CM_DREP
                """);
        passes(NODES + "listen b\nconnect a\nreject b data=\"no\"\nexpect event a REJECTED reason=28 data=\"no\"");
    }

    @Test
    void furtherQpsShareAnSrq() {
        passes("""
                node a
                node b srq=pool
                qp a2 on=a type=UD
                qp b2 on=b srq=pool
                srq pool on=b recv=2
                post a2 SEND data="two"
                expect completion b2 RECV id=1 length=43 data="two" src_qp=a2
                post a SEND inline data="one" imm=7
                expect completion b RECV id=2 data="one" imm=7
                """);
    }

    @Test
    void heldPacketsAreReleasedAndForgedOnesArrive() {
        passes(NODES + """
                fault b hold
                store b word=40
                post a FETCH_ADD add=2 count=2
                expect no completion a
                release b count=1
                expect completion a FETCH_ADD original=40
                expect no completion a
                heal b
                expect completion a FETCH_ADD original=42
                skip
                expect silence a
                inject a > b RAW data=0x0a00ffff000000758000000200000000000000000000000000000000
                b > a RAW data=0x1140ffff000000110000000200000003
                """);
    }

    @Test
    void anInjectedPacketIsValidUnlessItsLineSaysOtherwise() {
        passes("""
                peer a
                node b
                a > b WRITE_ONLY psn=0 length=6 data="ab" ackreq
                b > a ACK psn=0
                expect memory b data=0x61626162616200
                a > b WRITE_ONLY psn=1 length=8 ackreq
                b > a ACK psn=1
                a > b ATOMIC_WRITE psn=2
                b > a READ_RESPONSE_ONLY psn=2
                """);
    }

    @Test
    void aDeviceCanBeRemoved() {
        passes(
                NODES
                        + "post a RECV\nfault a remove\nexpect event a DEVICE_FATAL\nexpect completion a RECV WR_FLUSH_ERR\npost a RECV refused=ENODEV");
    }

    @Test
    void runsRepeatExactly() {
        Script script = Script.parse(
                "test", NODES + "fault a drop rate=0.3\npost a WRITE length=30k\nexpect completion a WRITE");
        Function<Long, List<String>> packets =
                seed -> script.run(RunOptions.defaults().seed(seed)).packets().stream()
                        .map(packet -> packet.timeNanos()
                                + HexFormat.of().formatHex(packet.datagram().bytes()))
                        .toList();
        assertThat(packets.apply(1L)).isEqualTo(packets.apply(1L)).isNotEqualTo(packets.apply(2L));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            post a SEND; a > b SEND_ONLY psn=1 ~ psn=1 ~ psn=0, in SEND_ONLY psn=0 ackreq payload=8
            post a SEND; a > b WRITE_ONLY ~ WRITE_ONLY ~ SEND_ONLY psn=0 ackreq payload=8
            post a SEND; a > b SEND_ONLY lost ~ lost=1 ~ lost=0
            post a SEND; a > b SEND_ONLY|WRITE_ONLY length=8 ~ length=8 ~ no length
            post a SEND; a > b SEND_ONLY after=1us ~ after=1us ~ it came after 0
            post a SEND; b > a RNR_NAK within=1us ~ RNR_NAK within=1us ~ nothing within 1 us
            post a WRITE; a > b ... SEND_ONLY ~ SEND_ONLY ~ only 1 other packet, ending with WRITE_ONLY psn=0
            post a WRITE; expect silence b ~ no packet from b ~ ACK psn=0
            post a SEND; wait 1us; expect silence a ~ no packet from a ~ SEND_ONLY psn=0 ackreq payload=8; it left earlier
            a > b SEND_ONLY ~ SEND_ONLY ~ nothing within 100 s; a is a node, so post work to it
            inject a > b WRITE_ONLY psn=0; b > a ACK ~ ACK ~ nothing within 100 s; the last request has no ackreq
            post a WRITE data="x"; expect memory b data="x" ~ data="x" ~ data=0x00; no time has passed since the post
            post a WRITE; expect no completion a ~ no completion on a ~ WRITE SUCCESS id=1
            post b RECV; post a SEND; expect no completion b ~ no completion on b ~ RECV SUCCESS id=1
            post a WRITE rkey=b+1; expect no event b ~ no event on b ~ QP_ACCESS_ERR:
            post a WRITE rkey=b+1; expect completion a WRITE ~ SUCCESS ~ REM_ACCESS_ERR, in WRITE REM_ACCESS_ERR id=1: WRITE of 8 B
            post a WRITE; expect completion a READ ~ READ ~ WRITE, in
            post a WRITE; expect completion a WRITE original=0 ~ original=0 ~ no original
            post b RECV; expect completion b RECV ~ RECV SUCCESS ~ nothing within 100 s; b is in RTS with 0 sends and 1 receive posted
            store b data="abc"; expect memory b data="abd" ~ data="abd" ~ data="abc"
            store b length=99 data="x"; expect memory b length=100 data="x" ~ data="x" from byte 99 ~ data=0x00 from byte 99
            expect memory b+65535 word=0 ~ a place inside the 65536 B of this memory ~ 8 B at offset 65535
            post a READ; wait 1ms; expect ring b psns=none ~ psns=none ~ psns=0
            post a WRITE refused=EINVAL ~ EINVAL ~ the device did it
            modify a RTR ~ that the device does this ~ a QP cannot go from RTS to RTR
            post a SEND; expect completion a SEND ~ a run of at most 20000 steps ~ after
            wait 3600s; wait 1s ~ a run of at most 3600 s ~ this line would end at
            post b RECV length=1M count=17 ~ a run of at most 16 MiB of regions and buffers ~ it needs more
            """)
    void aFailureSaysWhatWasExpectedAndWhatHappened(String lines, String expected, String actual) {
        Check failure = Script.parse("test", NODES + lines.replace("; ", "\n"))
                .run()
                .failure()
                .orElseThrow();
        assertThat(failure.statement().text()).isEqualTo(lines.replaceFirst(".*; ", ""));
        assertThat(failure.expected()).isEqualTo(expected);
        assertThat(failure.actual()).startsWith(actual);
    }

    @Test
    void aReportHasTheLineAndTheLadder() {
        assertThat(Script.parse("x.rxe", NODES + "post a WRITE\nb > a ACK psn=1 # \033[2J\n")
                        .run()
                        .report(9))
                .startsWith("x.rxe:4: b > a ACK psn=1\n  expected: psn=1\n  actual:   psn=0, in ACK psn=0")
                .contains("|-- WRITE_ONLY psn=0 8 B -", "ACK psn=0 --|");
    }
}
