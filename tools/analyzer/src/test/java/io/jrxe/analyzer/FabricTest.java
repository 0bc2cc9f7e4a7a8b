package io.jrxe.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.output.TextReport;
import io.jrxe.analyzer.summary.Report;
import java.io.IOException;
import java.io.StringWriter;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** Hosts 3 to 6 send to host 2. */
class FabricTest extends AnalyzerTestBase {
    private static final int PRIORITY_3 = 26 << 2;
    private static final int RING = 6;
    private static final int MARKED = PRIORITY_3 | 3;

    /** In each round every sender does the same, with its number for A and the round's for N. */
    private static String rounds(int from, int to, IntFunction<String> ofSender) {
        StringBuilder script = new StringBuilder();
        for (int round = from; round < to; round++) {
            for (int host = 3; host <= 6; host++) {
                script.append(ofSender.apply(host).replace("=A", "=" + host).replace("=N", "=" + round));
            }
        }
        return script.toString();
    }

    private static String exchange(int tos) {
        return "> WRITE_ONLY a=A psn=N payload=1024 tos=" + tos + "\n< ACK a=A psn=N msn=N\n";
    }

    private static String healthy(int from, int to) {
        return rounds(from, to, host -> exchange(PRIORITY_3));
    }

    private static String timeout(int round, int tos) {
        return rounds(
                round,
                round + 1,
                host -> "> WRITE_ONLY a=A psn=N payload=1024 tos=" + tos + "\n+2ms\n" + exchange(tos));
    }

    /** From the MAC address of host 2. */
    private static String pfc(int quanta) {
        String mac = HexFormat.of().formatHex(Script.frame("< ACK"), 6, 12);
        return "hex 0180c2000001 %s 8808 0101 0008 000000000000 %04x 0000000000000000\n".formatted(mac, quanta);
    }

    private static List<Finding> causes(Report report) {
        return report.findings().stream()
                .filter(finding -> finding.cause() == 0)
                .toList();
    }

    private Finding onlyCause(Code code, String script) throws IOException {
        List<Finding> causes = causes(analyze(script));
        assertThat(causes).extracting(Finding::code).containsExactly(code);
        assertThat(causes.get(0).frames()).isNotEmpty();
        return causes.get(0);
    }

    @Test
    void manySendersToOneHostAreNoFault() throws IOException {
        assertThat(assertHealthy(healthy(1, 40)).verdict().sentences()).isEmpty();
    }

    @Test
    void anIncastIsOneCauseThatKeepsItsSymptoms() throws IOException {
        Report report = analyze(rounds(1, 40, host -> exchange(MARKED) + "< CNP a=A id=N\n"));
        assertThat(report.findings())
                .extracting(finding -> finding.code() + " " + finding.cause())
                .containsExactly("incast 0", "congestion 1", "congestion 1", "congestion 1", "congestion 1");
        assertThat(report.verdict().sentences())
                .containsExactly("4 senders congest the way to 192.0.2.2: 156 ECN marks, 156 CNPs.");
        assertThat(report.verdict().hosts().get(0).address()).isEqualTo("192.0.2.2");
        StringWriter text = new StringWriter();
        TextReport.write(report, text);
        assertThat(text.toString())
                .contains("0 errors, 1 warning, 0 notes", "Flows, worst first", "Covers: 4 congestion")
                .doesNotContain("Finding 2");
    }

    @Test
    void equalCnpsAreNoMirrorCopies() throws IOException {
        Report report = analyze(rounds(1, 40, host -> exchange(MARKED) + "< CNP a=A id=0\n+50us\n< CNP a=A id=0\n"));
        assertThat(report.copies()).isZero();
        assertThat(report.verdict().sentences()).singleElement().asString().contains("312 CNPs");
    }

    @Test
    void marksThatDrawNoCnpAreNamed() throws IOException {
        Finding finding =
                onlyCause(Code.ECN_UNANSWERED, rounds(1, 40, host -> exchange(host == 3 ? MARKED : PRIORITY_3)));
        assertThat(finding.summary()).isEqualTo("192.0.2.2 answered 39 ECN marks with no CNP.");
    }

    @Test
    void cnpsThatSlowNobodyAreNamedAndOthersAreNot() throws IOException {
        IntFunction<String> notified = host -> exchange(PRIORITY_3) + (host == 3 ? "< CNP a=A id=N\n" : "");
        String before = rounds(1, 20, host -> exchange(PRIORITY_3) + (host == 3 ? "+10us\n" : ""));
        assertThat(onlyCause(Code.ECN_UNANSWERED, before + rounds(20, 90, notified))
                        .hosts())
                .containsExactly("192.0.2.3");
        onlyCause(Code.CONGESTION, before + rounds(20, 90, host -> notified.apply(host) + "+30us\n"));
    }

    @Test
    void aPauseIsChargedToTheFlowsThatStoodStill() throws IOException {
        Report report = analyze(healthy(1, 20) + pfc(0xFFFF) + "+5ms\n" + pfc(0) + healthy(20, 40));
        assertThat(causes(report)).singleElement().satisfies(finding -> {
            assertThat(finding.code()).isEqualTo(Code.PAUSE_STALL);
            assertThat(finding.hosts()).containsExactly("192.0.2.2");
        });
        assertThat(report.verdict().flows()).hasSize(4).allSatisfy(flow -> {
            assertThat(flow.time().pause()).isEqualTo(5_010_000);
            assertThat(flow.time().total()).isEqualTo(38 * 80_000 + 10_000 + 5_020_000);
        });
    }

    @Test
    void aStormThatOutlastsTheCaptureHoldsUpFlowsBetweenMessagesUnlessTheyHadEnded() throws IOException {
        String storm = (pfc(0xFFFF) + "+1ms\n").repeat(5) + pfc(0xFFFF);
        onlyCause(Code.PAUSE_STALL, healthy(1, 20) + storm);
        onlyCause(Code.CONGESTION, healthy(1, 20) + "+5ms\n" + storm);
    }

    @Test
    void aPauseOfAnotherPriorityCostsNothing() throws IOException {
        onlyCause(
                Code.CONGESTION,
                rounds(1, 20, host -> exchange(0)) + pfc(0xFFFF) + "+5ms\n" + pfc(0)
                        + rounds(20, 40, host -> exchange(0)));
    }

    @Test
    void lossOnAPriorityThatIsNeverPausedIsAMismatch() throws IOException {

        Report report = analyze(pfc(10) + rounds(1, 9, host -> exchange(0)) + timeout(9, 0));
        assertThat(report.findings().get(0).summary())
                .startsWith("4 flows lost packets on priority 0, while PFC paused only priority 3.");
    }

    @Test
    void lossesThatShareAHostAreOneFinding() throws IOException {
        String loss =
                "> WRITE_ONLY a=A psn=10 payload=1024\n< ACK a=A psn=9 msn=8 syndrome=0x60\n> WRITE_ONLY a=A psn=9 payload=1024\n> WRITE_ONLY a=A psn=10 payload=1024\n< ACK a=A psn=10 msn=10\n";
        Finding finding = onlyCause(Code.COMMON_LOSS, healthy(1, 9) + rounds(0, 1, host -> host == 6 ? "" : loss));
        assertThat(finding.summary()).startsWith("3 connections lost packets on the way from 3 hosts to 192.0.2.2.");
        assertThat(finding.connections()).containsExactly(1, 2, 3);
    }

    @Test
    void lossesAllRoundARingAreOneFindingThatBlamesNoHost() throws IOException {
        String loss =
                "> WRITE_ONLY a=A psn=10 payload=1024\n< ACK a=A psn=9 msn=8 syndrome=0x60\n> WRITE_ONLY a=A psn=9 payload=1024\n> WRITE_ONLY a=A psn=10 payload=1024\n< ACK a=A psn=10 msn=10\n";
        StringBuilder script = new StringBuilder();
        for (int host = 1; host <= RING; host++) {
            script.append(inRing(host, exchange(0).replace("=N", "=8") + loss));
        }
        Finding finding = onlyCause(Code.COMMON_LOSS, script.toString());
        assertThat(finding.summary()).startsWith("6 connections among 6 hosts lost packets, with no host in common.");
        assertThat(finding.hosts()).isEmpty();
    }

    @Test
    void theSlowHostOfARingIsNamedAndNotItsNeighbour() throws IOException {
        StringBuilder script = new StringBuilder();
        for (int n = 1; n <= 20; n++) {
            String request = "> WRITE_ONLY a=A payload=1024 psn=" + n + "\n";
            String answer = "< ACK a=A psn=" + n + " msn=" + n + "\n";
            script.append(inRing(2, request)).append(inRing(3, request));
            for (int psn = 8 * n; psn < 8 * n + 8; psn++) {
                for (int host : List.of(1, 4, 5, 6)) {
                    script.append(inRing(host, exchange(0).replace("=N", "=" + psn)));
                }
            }
            script.append(inRing(2, answer)).append(inRing(3, answer));
        }
        assertThat(onlyCause(Code.SLOW_FLOW, script.toString()).hosts()).containsExactly("192.0.2.3");
    }

    private static String inRing(int host, String lines) {
        return lines.replace("a=A", "a=" + host + " b=" + (host % RING + 1));
    }

    @Test
    void aFlowThatKeepsItsPaceIsNotChargedForThePausesOfOtherLinks() throws IOException {
        StringBuilder script = new StringBuilder();
        for (int n = 1; n <= 100; n++) {
            script.append(n < 50 ? "+10us\n" : pfc(0xFFFF))
                    .append("> WRITE_%s psn=%d payload=1024 tos=%d\n"
                            .formatted(n == 1 ? "FIRST length=1024000" : "MIDDLE", n, PRIORITY_3));
        }
        assertThat(analyze(script.toString()).verdict().flows())
                .singleElement()
                .satisfies(flow -> assertThat(flow.time().pause()).isZero());
    }

    @Test
    void aFlowThatWaitsForItsPeerIsSlowAndOneWithLittleToSendIsNot() throws IOException {
        StringBuilder waiting = new StringBuilder();
        StringBuilder sparse = new StringBuilder();
        for (int n = 1; n <= 20; n++) {
            String others = rounds(8 * n, 8 * n + 8, host -> host == 3 ? "" : exchange(0));
            String request = "> WRITE_ONLY a=3 payload=1024 psn=" + n + "\n";
            String answer = "< ACK a=3 psn=" + n + " msn=" + n + "\n";
            waiting.append(request).append(others).append(answer);
            sparse.append(request).append(answer).append(others);
        }
        Finding finding = onlyCause(Code.SLOW_FLOW, waiting.toString());
        assertThat(finding.hosts()).containsExactly("192.0.2.3");
        assertThat(finding.summary()).contains("490 us against 10 us", "peer 98%");
        assertHealthy(sparse.toString());
    }
}
