package io.jrxe.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.summary.Report;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Causes that the kernel's captures do not show. */
class FindingsTest extends AnalyzerTestBase {
    private static final String OPENING = "> SEND_ONLY psn=1 payload=8\n< ACK psn=1 msn=1\n";
    private static final String CONNECT = """
            > CM_REQ LOCAL_COMM_ID=1 QPN=17 PATH_MTU=3 RESPONDER_RESOURCES=2 INITIATOR_DEPTH=2
            < CM_REP LOCAL_COMM_ID=2 REMOTE_COMM_ID=1 QPN=18 RESPONDER_RESOURCES=2 INITIATOR_DEPTH=2
            > CM_RTU LOCAL_COMM_ID=1 REMOTE_COMM_ID=2
            """;
    private static final String PFC =
            "hex 0180c2000001 020000000002 8808 0101 0008 000000000000 ffff 0000000000000000\n";

    private static String thrice(String packets) {
        return (packets + "\n+70ms\n").repeat(3);
    }

    @Test
    void repeatsOfOneCauseAreOneFinding() throws IOException {
        StringBuilder script = new StringBuilder();
        for (int psn = 0; psn < 6; psn += 2) {
            String both = "> SEND_ONLY psn=" + psn + "\n> SEND_ONLY psn=" + (psn + 1) + "\n";
            script.append(both + "< ACK syndrome=0x60 psn=" + psn + " msn=" + psn + "\n" + both + "< ACK psn="
                    + (psn + 1) + " msn=" + (psn + 2) + "\n");
        }

        assertThat(analyze(script.toString()).findings()).singleElement().satisfies(finding -> {
            assertThat(finding.psns()).containsExactly(0, 2, 4);
            assertThat(finding.resent()).isEqualTo(6);
        });
    }

    @Test
    void silenceIsNamedByItsPattern() throws IOException {
        String small = thrice("> SEND_ONLY psn=2 payload=8");
        String icmp =
                "hex 020000000001020000000002 0800 45000038 00000000 40010000 c0000209 c0000201 0304 0000 0000 05dc"
                        + " 45001000 00004000 40110000 c0000201 c0000202 c000 12b7 0000 0000";

        assertThat(only("error unanswered 2", small)).contains("never answered", "timeout 14", "retry_cnt 2");
        assertThat(only("error unanswered 2", OPENING + small)).contains("whole host");
        assertThat(only("error unanswered 2", OPENING + small + "< SEND_ONLY qp=40 psn=900000"))
                .contains("One QP");
        assertThat(only("error unanswered 2", OPENING + thrice("> SEND_ONLY psn=2 payload=4096")))
                .contains("Only large packets");
        assertThat(only("error unanswered 2", OPENING + thrice("> READ_REQUEST psn=2 length=4096")))
                .contains("Only large packets");
        assertThat(only("error unanswered 2", OPENING + thrice("> SEND_ONLY psn=2 payload=4096\n" + icmp)))
                .contains("ICMP error from 192.0.2.9", "MTU 1500");
        assertThat(analyze(OPENING + PFC + small).findings().get(0).summary()).contains("follows a pause");
    }

    @Test
    void largePacketsThatNeverArriveAreOneCauseAtTheResponderToo() throws IOException {
        String tail = "> SEND_LAST psn=3 payload=100\n";

        assertThat(only("error unanswered 2", OPENING + tail + "< ACK psn=2 msn=1 syndrome=0x60\n" + thrice(tail)))
                .contains("Only large packets");
    }

    @Test
    void aLargePacketIsNotBlamedForWhatAnOutageExplainsToo() throws IOException {
        assertThat(only("error unanswered 2", OPENING + thrice("> SEND_ONLY psn=2 payload=4096")))
                .contains("outage");
    }

    @ParameterizedTest
    @CsvSource({"psn=900 syndrome=0x60", "psn=9000000 syndrome=0x60", "psn=500000"})
    void answersToAnUnusedPsnMeanThatTheStartingPsnsDiffer(String answer) throws IOException {
        String send = "> SEND_ONLY psn=1000 payload=8\n";

        assertThat(only("error unanswered 1000", send + "< ACK " + answer + "\n+70ms\n" + thrice(send)))
                .contains("starting PSN");
    }

    @Test
    void theLostTailOfTheFirstMessageShowsAtTheResponder() throws IOException {
        String head = "> SEND_FIRST psn=1\n> SEND_MIDDLE psn=2\n";

        only("warning request-lost 3", head + "+70ms\n" + head + "> SEND_LAST psn=3 payload=8\n< ACK psn=3 msn=1");
    }

    @Test
    void bothEndsMatchThoughOnlyOneSawTheBatchNumbered() throws IOException {
        String send = OPENING + "> SEND_FIRST psn=2\n> SEND_MIDDLE psn=3 id=1\n> SEND_LAST psn=4 payload=8 id=2\n"
                + "< ACK psn=4 msn=2";

        Report report = analyzeBoth(Script.frames(send.replaceAll(" id=\\d", "")), Script.frames(send));

        assertThat(report.findings()).isEmpty();
        assertThat(report.otherEnd().matched()).isEqualTo(6);
    }

    @Test
    void aSendRefusedAtOnceBoundsTheReceiveFromAboveOnly() throws IOException {
        assertThat(only("error invalid-request 1", "> SEND_ONLY psn=1 payload=100\n< ACK psn=1 syndrome=0x61"))
                .contains("too small (under 100 bytes)");
    }

    @Test
    void asManyConnectionsAsTheLimitAreAllFollowed() throws IOException {
        StringBuilder script = new StringBuilder();
        for (int qp = 2; qp < 8_194; qp++) {
            script.append("> SEND_ONLY psn=1 qp=" + qp + "\n< ACK psn=1 msn=1 qp=" + qp + "\n");
        }

        assertThat(assertHealthy(script.toString()).warnings()).isEmpty();
    }

    @Test
    void resendsWhoseAnswersWereNotCapturedAreNoFailure() throws IOException {
        assertThat(only("warning timeout 2", "> SEND_ONLY psn=1\n" + thrice("> SEND_ONLY psn=2")))
                .contains("no responses");
    }

    @Test
    void anAnswerThatCrossesTheResendIsATimeoutTooShort() throws IOException {
        assertThat(only("warning timeout 2", OPENING + "> SEND_ONLY psn=2\n+5ms\n< ACK psn=2 msn=2\n> SEND_ONLY psn=2"))
                .contains("Nothing was lost");
    }

    @Test
    void moreRnrNaksThanAnyLimitAreAWaitAndNoFailure() throws IOException {
        only(
                "warning receiver-not-ready 2",
                OPENING + "> SEND_ONLY psn=2\n< ACK psn=2 msn=1 syndrome=0x2c\n+1ms\n".repeat(9));
    }

    @Test
    void aNakIsNamedWithoutTheRequests() throws IOException {
        only("error remote-access-error 2", "< ACK psn=1 msn=1\n< ACK psn=2 msn=1 syndrome=0x62");
        only("warning request-lost 2", "< ACK psn=1 msn=1\n< ACK psn=2 msn=1 syndrome=0x60\n< ACK psn=3 msn=3");
    }

    @Test
    void tooManyReadsShowInANakOrAgainstTheCm() throws IOException {
        String reads = """
                > READ_REQUEST psn=0 length=4
                > READ_REQUEST psn=1 length=4
                > READ_REQUEST psn=2 length=4
                < READ_RESPONSE_ONLY psn=0 msn=1 payload=4
                < READ_RESPONSE_ONLY psn=1 msn=2 payload=4
                """;

        only("error ird-exceeded 2", reads + "< ACK psn=2 msn=2 syndrome=0x61");
        assertThat(only("warning ird-exceeded 2", CONNECT + reads)).contains("had 3", "holds 2");
        only(
                "warning ird-exceeded -1",
                CONNECT.replace("QPN=18 RESPONDER_RESOURCES=2 INITIATOR_DEPTH=2", "QPN=18 INITIATOR_DEPTH=4"));
    }

    @Test
    void anInvalidRequestGetsItsLikelyReason() throws IOException {
        String nak = "\n< ACK psn=2 msn=1 syndrome=0x61";

        assertThat(only("error invalid-request 2", OPENING + "> FETCH_ADD psn=2 va=0x1004" + nak))
                .contains("multiple of 8");
        assertThat(only("error invalid-request 2", OPENING + "> SEND_ONLY psn=2 payload=100" + nak))
                .contains("buffer is too small");
        assertThat(only("error invalid-request 2", OPENING + "> WRITE_ONLY psn=2 payload=100" + nak))
                .contains("qp_access_flags");
    }

    @Test
    void unequalMtusAreFoundWhereverTheyShow() throws IOException {
        String reverse = "< SEND_FIRST psn=50 payload=512\n< SEND_LAST psn=51 payload=4\n> ACK psn=51 msn=1\n";

        assertThat(only(
                        "error mtu-mismatch 2",
                        OPENING + reverse + "> SEND_FIRST psn=2\n< ACK psn=2 msn=1 syndrome=0x61"))
                .contains("1024", "512");
        only("warning mtu-mismatch 0", CONNECT + "> SEND_FIRST psn=0 payload=2048");
        only(
                "error mtu-mismatch 2",
                "> WRITE_ONLY psn=1 payload=8\n< ACK psn=1 msn=1\n> WRITE_FIRST psn=2 length=2048\n< ACK psn=2 msn=1 syndrome=0x61");
        assertThat(
                        only(
                                "warning mtu-mismatch 2",
                                OPENING
                                        + "> READ_REQUEST psn=2 length=4096\n> SEND_ONLY psn=4\n< READ_RESPONSE_FIRST psn=2 msn=2"))
                .contains("2048", "1024");
        assertThat(only("warning mtu-mismatch 2", OPENING + """
                > READ_REQUEST psn=2 length=2048
                > SEND_ONLY psn=6
                < READ_RESPONSE_FIRST psn=2 msn=2
                < READ_RESPONSE_LAST psn=3 msn=2 payload=1024
                < ACK psn=4 msn=2 syndrome=0x60
                """)).contains("512", "1024");
    }

    @Test
    void aDamagedPacketIsTheCauseOfItsRecovery() throws IOException {
        only("warning bad-icrc 2", OPENING + """
                > SEND_ONLY psn=2 damage=1
                > SEND_ONLY psn=3
                < ACK psn=2 msn=1 syndrome=0x60
                > SEND_ONLY psn=2
                > SEND_ONLY psn=3
                < ACK psn=3 msn=3
                """);
    }

    @Test
    void congestionIsCountedPerPathAndPerPausingPort() throws IOException {
        assertThat(only("note congestion 2", OPENING + "> SEND_ONLY psn=2 tos=3\n< CNP"))
                .contains("from 192.0.2.1", "1 ECN mark", "1 CNP");
        assertThat(only("warning congestion -1", PFC.repeat(100))).contains("100 PFC frames", "priority 3");
    }

    @Test
    void acknowledgedPacketsThatTheCaptureLacksAreNoLoss() throws IOException {
        only("note capture-gap 2", OPENING + "> SEND_ONLY psn=4\n< ACK psn=4 msn=4");
        only(
                "note capture-gap 3",
                OPENING
                        + "> READ_REQUEST psn=2 length=3072\n< READ_RESPONSE_FIRST psn=2 msn=2\n< READ_RESPONSE_LAST psn=4 msn=2 payload=1024");
    }

    @Test
    void aDamagedPsnInsideAReadSaysNothingAboutTheMtu() throws IOException {
        only("warning bad-icrc 6", OPENING + """
                > SEND_FIRST psn=2
                > SEND_LAST psn=3 payload=8
                > READ_REQUEST psn=4 length=3000
                > SEND_ONLY psn=6 damage=1
                < READ_RESPONSE_FIRST psn=4 msn=3
                < READ_RESPONSE_MIDDLE psn=5
                < READ_RESPONSE_LAST psn=6 msn=3 payload=952
                """);
    }

    @Test
    void aGapInUcIsALostMessage() throws IOException {
        only("warning request-lost 2", "> UC_SEND_ONLY psn=1\n> UC_SEND_ONLY psn=3");
    }

    @Test
    void aRequestThatTheCmNeverAnswersIsAFailure() throws IOException {
        only("error cm-retry 0", "> CM_REQ LOCAL_COMM_ID=1 QPN=17\n+4000ms\n".repeat(3));
        only("error cm-rejected 0", "> CM_SIDR_REQ REQUEST_ID=1\n< CM_SIDR_REP REQUEST_ID=1 STATUS=1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            coalesced ACKs           | > SEND_ONLY psn=2; > SEND_ONLY psn=3; > FETCH_ADD psn=4; < ATOMIC_ACKNOWLEDGE psn=4 msn=4
            reordered requests       | > SEND_ONLY psn=3; > SEND_ONLY psn=2; < ACK psn=3 msn=3
            reordered ACKs           | > SEND_ONLY psn=2; > SEND_ONLY psn=3; < ACK psn=3 msn=3; < ACK psn=2 msn=2
            reordered READ responses | > READ_REQUEST psn=2 length=2048; < READ_RESPONSE_LAST psn=3 msn=2 payload=1024; < READ_RESPONSE_FIRST psn=2 msn=2
            an ACK captured early    | < ACK psn=2 msn=2; > SEND_ONLY psn=2
            a credit update          | < ACK psn=1 msn=1 syndrome=4
            reserved bits            | > SEND_ONLY psn=2 byte4=0x3f byte8=0x7f; < ACK psn=2 msn=2 syndrome=0x9f
            a vendor's opcode        | > SEND_ONLY psn=77 byte0=0xc0
            FLUSH and ATOMIC WRITE   | > FLUSH psn=2 length=9000; > ATOMIC_WRITE psn=3 payload=8; < READ_RESPONSE_ONLY psn=2 msn=2; < READ_RESPONSE_ONLY psn=3 msn=3
            XRC                      | > XRC_SEND_ONLY qp=30 psn=9; < XRC_ACKNOWLEDGE qp=31 psn=9 msn=1
            """)
    void isNoFault(String name, String packets) throws IOException {
        assertThat(analyze(OPENING + packets.replace(';', '\n')).findings())
                .as(name)
                .isEmpty();
    }

    @Test
    void connectionsThatShareTheirPsnsArePairedByWhatFollows() throws IOException {
        Report report = assertHealthy("""
                > SEND_ONLY qp=20 psn=0
                > SEND_ONLY qp=21 psn=0
                < ACK qp=31 psn=0 msn=1
                < ACK qp=30 psn=0 msn=1
                > SEND_ONLY qp=21 psn=1
                < ACK qp=31 psn=1 msn=2
                """);

        assertThat(report.connections())
                .extracting(
                        each -> each.forward().sourceQp() + ">" + each.forward().destinationQp())
                .containsExactly("30>20", "31>21");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            > SEND_ONLY psn=9000000; < ACK psn=9000000 msn=1
            > SEND_ONLY psn=500; < ACK psn=500 msn=1
            > SEND_ONLY psn=1 payload=8; < ACK psn=1 msn=1
            > SEND_ONLY psn=1 payload=8; < ACK qp=19 psn=1 msn=1
            """)
    void aQpNumberThatIsUsedAgainStartsANewConnection(String again) throws IOException {
        assertThat(assertHealthy(OPENING + "> SEND_ONLY psn=2\n< ACK psn=2 msn=2\n+50ms\n" + again.replace(';', '\n'))
                        .connections())
                .hasSize(2);
    }

    @Test
    void moreConnectionsThanAreFollowedEndWithAWarningAndKeepTheirFindings() throws IOException {
        StringBuilder script = new StringBuilder(OPENING + "> WRITE_ONLY psn=2\n< ACK psn=2 msn=1 syndrome=0x62\n");
        IntStream.range(100, 132_100).forEach(qp -> script.append("> SEND_ONLY qp=" + qp + "\n"));
        Report report = analyze(script.toString());

        assertThat(report.connections()).hasSize(131_072);
        assertThat(report.warnings()).first().asString().contains("more than 131072 connections");
        assertThat(Script.verdicts(report)).containsExactly("error remote-access-error 2");
    }
}
