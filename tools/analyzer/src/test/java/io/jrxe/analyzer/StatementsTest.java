package io.jrxe.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.analyzer.summary.RequestTotals;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A finding says no more than the capture shows. */
class StatementsTest extends AnalyzerTestBase {
    private static final String OPENING = "> SEND_ONLY psn=1 payload=1024\n< ACK psn=1 msn=1\n";
    private static final String BURST = "> SEND_FIRST psn=2\n> SEND_MIDDLE psn=3\n> SEND_MIDDLE psn=4\n";

    private static RequestTotals work(Report report) {
        return report.connection(1).forward().work();
    }

    @Test
    void resendsThatBackOffRevealNoSettings() throws IOException {
        Report report = analyze(OPENING
                + IntStream.of(0, 21, 17, 34, 67, 101, 201, 537, 537, 537)
                        .mapToObj(wait -> "+" + wait + "ms\n> SEND_ONLY psn=2\n")
                        .collect(Collectors.joining()));
        assertThat(Script.verdicts(report)).containsExactly("error unanswered 2");
        assertThat(report.findings().get(0).summary())
                .contains("grew from 17 ms to 537 ms")
                .doesNotContain("(timeout", "retry_cnt");
        assertThat(work(report).impliedTimeout()).isEqualTo(-1);
        assertThat(work(report).impliedRetryCount()).isEqualTo(-1);
    }

    @Test
    void aRefusalIsBlamedOnTheSendingThatBrokeARule() throws IOException {
        Finding refusal = analyze("""
                > WRITE_FIRST psn=0 length=2052
                > WRITE_MIDDLE psn=1
                > WRITE_LAST psn=2 payload=4
                < ACK psn=1 syndrome=0x60
                > WRITE_FIRST psn=1 length=1028
                > WRITE_MIDDLE psn=2 payload=4
                < ACK psn=1 syndrome=0x61
                """).findings().get(0);
        assertThat(refusal.summary())
                .contains("RC_RDMA_WRITE_FIRST", "a resend repeats the original request")
                .doesNotContain("qp_access_flags");
        assertThat(refusal.frames()).contains(5L).doesNotContain(2L);
    }

    @Test
    void goodputCountsOnlyWhatWasAcknowledged() throws IOException {
        String message = BURST + "> SEND_LAST psn=5 payload=4\n";
        assertThat(work(analyze(message)).goodput()).isZero();
        assertThat(work(analyze(message + "< ACK psn=3 syndrome=0x60")).goodput())
                .isEqualTo(1024 * 8e9 / 40_000);
    }

    @Test
    void aReadStaysOutstandingUntilItsOwnResponseComes() throws IOException {
        List<Integer> counts = new ArrayList<>();
        Analysis.of(Script.write(folder.resolve("reads.pcap"), Script.frames("""
                > READ_REQUEST psn=1 length=8
                > READ_REQUEST psn=2 length=8
                < READ_RESPONSE_ONLY psn=2 msn=2 payload=8
                +70ms
                > READ_REQUEST psn=1 length=8
                > READ_REQUEST psn=2 length=8
                < READ_RESPONSE_ONLY psn=1 msn=2 payload=8
                < READ_RESPONSE_ONLY psn=2 msn=2 payload=8
                """)))
                .run((packet, direction, resend, outstanding) -> counts.add(outstanding));
        assertThat(counts).containsExactly(1, 2, 1, 1, 2, 1, 0);
    }

    @Test
    void aQueueThatDropsTheTailOfEveryBurstIsNoSilentHost() throws IOException {
        String atSender = OPENING + (BURST + "> SEND_LAST psn=5 payload=4\n+70ms\n").repeat(4);
        String atReceiver = OPENING + (BURST + "+70ms\n").repeat(4);
        assertThat(only("error unanswered 2", atSender)).contains("too shallow").doesNotContain("fell silent");
        assertThat(only("error unanswered 5", atReceiver)).contains("only the first 3 packets");
    }

    @Test
    void aHostThatAnswersOthersHasNotFallenSilent() throws IOException {
        assertThat(only(
                        "error unanswered 2",
                        OPENING + "> SEND_ONLY psn=2\n+70ms\n".repeat(4)
                                + "> SEND_ONLY a=3 psn=9\n< ACK a=3 psn=9 msn=1"))
                .contains("went on sending");
    }

    @Test
    void adviceKnowsWhenEcnIsOn() throws IOException {
        String loss = OPENING + "> SEND_ONLY psn=3 tos=%d\n< ACK psn=2 msn=1 syndrome=0x60";
        assertThat(analyze(loss.formatted(0)).findings().get(0).advice()).contains("needs PFC or ECN");
        assertThat(analyze(loss.formatted(2)).findings().get(0).advice()).contains("ECN is on");
    }

    @Test
    void packetsThatReceiveOffloadMergedMayShareTheirIdentification() throws IOException {
        int headers = 42;
        ByteBuffer merged = ByteBuffer.allocate(4000).put(Script.frame("> SEND_FIRST psn=1"));
        for (String line : List.of("> SEND_MIDDLE psn=2", "> SEND_LAST psn=3 payload=1024")) {
            byte[] frame = Script.frame(line);
            merged.put(frame, headers, frame.length - headers);
        }
        int length = merged.position();
        merged.putShort(16, (short) (length - 14)).putShort(38, (short) (length - 34));
        Report report = analyze(List.of(new Script.Frame(1, Arrays.copyOf(merged.array(), length))));
        assertThat(report.findings()).isEmpty();
        assertThat(work(report).bytes()).isEqualTo(3072);
    }
}
