package io.jrxe.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.summary.Report;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each planted violation is caught, and blamed on the right side. */
class ViolationsTest extends AnalyzerTestBase {
    private static final String OPENING = "> SEND_ONLY psn=1 payload=8\n< ACK psn=1 msn=1\n";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            requester | 2 | begins with a FIRST        | > SEND_MIDDLE psn=2
            requester | 3 | runs to its LAST           | > SEND_FIRST psn=2; > SEND_ONLY psn=3
            requester | 3 | runs to its LAST           | > SEND_FIRST psn=2; > WRITE_LAST psn=3 payload=4
            requester | 2 | exactly one path MTU       | > SEND_FIRST psn=2 payload=1000
            requester | 3 | exactly one path MTU       | > SEND_FIRST psn=2; > SEND_MIDDLE psn=3 payload=512
            requester | 3 | at least one byte          | > SEND_FIRST psn=2; > SEND_LAST psn=3
            requester | 3 | exceeds the path MTU       | > SEND_FIRST psn=2; > SEND_LAST psn=3 payload=1028
            requester | 2 | add up to the length       | > WRITE_ONLY psn=2 payload=8 length=16
            requester | 3 | add up to the length       | > WRITE_FIRST psn=2 length=2000; > WRITE_LAST psn=3 payload=900
            requester | 2 | at most 2^31               | > READ_REQUEST psn=2 length=0x80000001
            requester | 2 | packets carry data         | > READ_REQUEST psn=2 length=4 payload=4
            requester | 2 | exactly 8 bytes            | > ATOMIC_WRITE psn=2 payload=4
            requester | 2 | version is 0               | > SEND_ONLY psn=2 byte1=1
            requester | 2 | multiple of four           | > SEND_ONLY psn=2 byte1=0x30
            requester | 2 | repeats the original       | > WRITE_ONLY psn=2 payload=8; +70ms; > WRITE_ONLY psn=2 payload=8 va=8
            requester | 6 | rest of that READ          | > READ_REQUEST psn=2 length=5120; < READ_RESPONSE_FIRST psn=2 msn=2; > READ_REQUEST psn=6 length=5120
            requester | 2 | waits at least             | > SEND_ONLY psn=2 id=7; < ACK psn=2 msn=1 syndrome=0x38; > SEND_ONLY psn=2 id=8
            responder | 2 | lowered its MSN            | > SEND_ONLY psn=2; < ACK psn=2 msn=0
            responder | 2 | kept its MSN               | > SEND_ONLY psn=2; < ACK psn=2 msn=1
            responder | 2 | by more than it was sent   | > SEND_ONLY psn=2; < ACK psn=2 msn=9
            responder | 9 | the requester has sent     | > SEND_ONLY psn=2; < ACK psn=9 msn=2
            responder | 3 | the requester has sent     | > SEND_ONLY psn=2; < ACK psn=3 msn=3; +5ms; > SEND_ONLY psn=3
            responder | 2 | reserved syndrome          | > SEND_ONLY psn=2; < ACK psn=2 msn=1 syndrome=0x6f
            responder | 2 | its own kind of response   | > SEND_ONLY psn=2; < ATOMIC_ACKNOWLEDGE psn=2 msn=2
            responder | 2 | its own kind of response   | > FETCH_ADD psn=2; < READ_RESPONSE_ONLY psn=2 msn=2 payload=8
            responder | 2 | add up to the length       | > READ_REQUEST psn=2 length=100; < READ_RESPONSE_ONLY psn=2 msn=2 payload=96
            responder | 2 | out of form                | > READ_REQUEST psn=2 length=2048; < READ_RESPONSE_MIDDLE psn=2
            responder | 1 | never draws a NAK          | +70ms; > SEND_ONLY psn=1 payload=8; < ACK psn=1 msn=1 syndrome=0x60
            responder | 2 | one sequence NAK           | > SEND_ONLY psn=3; < ACK psn=2 msn=1 syndrome=0x60 id=1; > SEND_ONLY psn=4; < ACK psn=2 msn=1 syndrome=0x60 id=2
            responder | 2 | not executed again         | > FETCH_ADD psn=2; < ATOMIC_ACKNOWLEDGE psn=2 msn=2; +70ms; > FETCH_ADD psn=2; < ATOMIC_ACKNOWLEDGE psn=2 msn=2 original=1
            """)
    void isCaught(String side, int psn, String rule, String packets) throws IOException {
        Report report = analyze(OPENING + packets.replace(';', '\n'));

        assertThat(report.findings().stream().filter(finding -> finding.code() == Code.PROTOCOL_VIOLATION))
                .singleElement()
                .satisfies(finding -> {
                    assertThat(finding.summary())
                            .startsWith("The " + side + " " + (side.equals("requester") ? Script.A : Script.B))
                            .contains(rule);
                    assertThat(finding.psn()).isEqualTo(psn);
                });
    }
}
