package io.jrxe.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.summary.Report;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** What a network can make of correct traffic is nobody's violation. */
class LookalikesTest extends AnalyzerTestBase {
    @Test
    void aResendThatCrossesAnRnrNakIsNotEarly() throws IOException {
        Report report = analyze("""
                > SEND_ONLY psn=1 id=1
                < ACK psn=1 msn=1
                > WRITE_LAST_WITH_IMMEDIATE psn=3 payload=4 id=3
                < ACK psn=2 msn=1 syndrome=0x60
                > WRITE_FIRST psn=2 length=1028 id=4
                > WRITE_LAST_WITH_IMMEDIATE psn=3 payload=4 id=5
                < ACK psn=3 msn=1 syndrome=0x38
                > WRITE_FIRST psn=2 length=1028 id=2
                +41ms
                > WRITE_LAST_WITH_IMMEDIATE psn=3 payload=4 id=6
                < ACK psn=3 msn=2
                """);

        assertThat(Script.verdicts(report)).containsExactly("warning receiver-not-ready 3", "warning request-lost 2");
    }

    @Test
    void aRequesterThatNeverWaitsIsCaughtThoughEachResendLooksLikeACopy() throws IOException {
        Report report = analyze("> SEND_ONLY psn=1\n< ACK psn=1 syndrome=0x38\n".repeat(5));

        assertThat(Script.verdicts(report)).contains("warning protocol-violation 1");
    }

    @Test
    void theAnswerToAnUnseenDuplicateMayBeAheadInItsMsn() throws IOException {
        Report report = analyze("""
                > FETCH_ADD psn=1
                > FETCH_ADD psn=2
                > FETCH_ADD psn=3
                < ATOMIC_ACKNOWLEDGE psn=1 msn=3
                < ATOMIC_ACKNOWLEDGE psn=2 msn=2
                < ATOMIC_ACKNOWLEDGE psn=3 msn=3
                """);

        assertThat(report.findings()).isEmpty();
    }

    @Test
    void readsWithOnePsnArePairedByTheirLengths() throws IOException {
        Report report = analyze("""
                > READ_REQUEST qp=20 psn=1 length=200
                > READ_REQUEST qp=21 psn=1 length=100
                < READ_RESPONSE_ONLY qp=11 psn=1 msn=1 payload=100
                < READ_RESPONSE_ONLY qp=10 psn=1 msn=1 payload=200
                """);

        assertThat(report.findings()).isEmpty();
        assertThat(report.connection(1).forward().sourceQp()).isEqualTo(10);
    }

    @Test
    void aRequesterThatAsksAgainWasNotTheOneAnswered() throws IOException {
        Report report = analyze("""
                > FETCH_ADD qp=20 psn=1
                > FETCH_ADD qp=21 psn=1
                < ATOMIC_ACKNOWLEDGE qp=11 psn=1 msn=1
                +70ms
                > FETCH_ADD qp=20 psn=1
                < ATOMIC_ACKNOWLEDGE qp=10 psn=1 msn=1
                """);

        assertThat(report.findings()).extracting(Finding::code).containsExactly(Code.TIMEOUT);
        assertThat(report.connection(1).forward().sourceQp()).isEqualTo(10);
    }
}
