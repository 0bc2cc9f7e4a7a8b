package io.jrxe.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.compare.Comparison;
import io.jrxe.analyzer.compare.Comparison.Difference;
import io.jrxe.analyzer.summary.Report;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ComparisonTest extends AnalyzerTestBase {
    private Report connection(String request, int depth, String packets) throws IOException {
        return analyze("> CM_REQ LOCAL_COMM_ID=1 QPN=17 STARTING_PSN=0 INITIATOR_DEPTH=" + depth + " " + request
                + "\n< CM_REP LOCAL_COMM_ID=2 REMOTE_COMM_ID=1 QPN=18 RESPONDER_RESOURCES=" + depth
                + "\n> CM_RTU LOCAL_COMM_ID=1 REMOTE_COMM_ID=2\n" + packets);
    }

    @Test
    void namesEachSettingAndMeasureThatDiffers() throws IOException {
        Report good =
                connection("PATH_MTU=5 ACK_TIMEOUT=14", 16, "> SEND_ONLY payload=64 tos=106\n< ACK msn=1 tos=106");
        Report here = connection("PATH_MTU=3 ACK_TIMEOUT=18", 1, "> SEND_ONLY payload=64\n+2ms\n< ACK msn=1");

        Comparison comparison = Comparison.of(here, good);
        assertThat(comparison.differences())
                .contains(new Difference("MTU", "1024", "4096"), new Difference("timeout from the CM", "18", "14"))
                .extracting(Difference::topic)
                .contains("negotiated READ depth", "DSCP", "ECN", "median latency");
        assertThat(comparison.alike()).contains("resends", "mean message size", "retry_cnt from the CM");
    }

    @Test
    void aLossIsTheDifferenceBetweenTwoOfTheKernelsRuns() throws IOException {
        Comparison comparison = Comparison.of(analyze(kernel("loss-write-middle.a")), analyze(kernel("rc-write")));

        assertThat(comparison.differences())
                .contains(
                        new Difference("resends", "34.4% of packets", "none"),
                        new Difference("errors and warnings", "request-lost", "none"));
        assertThat(comparison.alike()).contains("MTU", "DSCP", "operations");
    }

    @Test
    void whatOnlyOneShowsIsNoDifference() throws IOException {
        Report rping = analyze(kernel("cm-rping"));

        assertThat(Comparison.of(rping, rping).differences()).isEmpty();
        assertThat(Comparison.of(rping, analyze(kernel("rc-write"))).unknown()).contains("timeout from the CM");
    }
}
