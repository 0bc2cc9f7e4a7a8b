package io.jrxe.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.analyzer.summary.RpcTotals;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** RPC-over-RDMA. A call's XID is its PSN, and the connection's CM messages are not in the capture. */
class RpcTest extends AnalyzerTestBase {
    private static final Path NFS = KERNEL.resolveSibling("nfs");
    private static final String NO_CHUNKS = "0,0,0";

    /** Each has 1024 bytes at address 0x1000, with the key 5. */
    private static final String READ_CHUNK = "1,48,5,1024,0,0x1000,0,0,0";

    private static final String WRITE_CHUNK = "0,1,1,5,1024,0,0x1000,0,0";

    /** Pairs the two directions. The server's next PSN is 101. */
    private static final String OPENING = call(0, NO_CHUNKS) + reply(100, 0, 2);

    private static String call(int xid, String chunks) {
        return "> SEND_ONLY psn=%d payload=100 words=%d,1,128,0,%s,%d,0,2,100003,3,6\n< ACK psn=%d msn=%d\n"
                .formatted(xid, xid, chunks, xid, xid, xid + 1);
    }

    private static String unacknowledgedReply(int psn, int xid, int credits) {
        return "< SEND_ONLY psn=%d payload=60 words=%d,1,%d,0,0,0,0,%d,1\n".formatted(psn, xid, credits, xid);
    }

    private static String reply(int psn, int xid, int credits) {
        return unacknowledgedReply(psn, xid, credits) + ack(psn);
    }

    private static String ack(int psn) {
        return "> ACK psn=" + psn + " msn=" + (psn - 99) + "\n";
    }

    private static String write(int psn, String fields) {
        return "< WRITE_ONLY psn=" + psn + " payload=512 " + fields + "\n";
    }

    private static String nak(int psn) {
        return "> ACK psn=" + psn + " syndrome=0x62 msn=" + (psn - 100) + "\n";
    }

    private List<Script.Frame> unpack(String name) throws IOException {
        Path file = folder.resolve(name);
        try (InputStream in = new GZIPInputStream(Files.newInputStream(NFS.resolve(name + ".pcap.gz")))) {
            Files.copy(in, file);
        }
        return Script.read(file);
    }

    private List<String> ties(String script) throws IOException {
        return Analysis.of(Script.write(folder.resolve("a.pcap"), Script.frames(script)))
                .withMessages()
                .run()
                .messages()
                .stream()
                .filter(message -> !message.operation().equals("SEND"))
                .map(message -> String.valueOf(message.rpc()))
                .toList();
    }

    @Test
    void eachAccessGoesToTheCallThatLastOfferedItsMemory() throws IOException {
        String script = OPENING
                + call(1, WRITE_CHUNK) + write(101, "") + write(102, "va=0x1200") + reply(103, 1, 2)
                + call(2, READ_CHUNK)
                + "< READ_REQUEST psn=104 length=8\n> READ_RESPONSE_ONLY psn=104 payload=8 msn=5\n"
                + write(105, "rkey=9") + reply(106, 2, 2);

        assertThat(ties(script))
                .containsExactly(
                        "Write chunk of call 0x1", "Write chunk of call 0x1", "Read chunk of call 0x2", "null");
        assertThat(assertHealthy(script).connection(1).rpc())
                .containsExactly(new RpcTotals(0, 2, 2, 0, 1, 2, 0, 3, 1, true));
    }

    @Test
    void aWriteThatWasLostAndComesAfterTheReplyIsNotLate() throws IOException {
        Report report = analyze(OPENING + call(1, WRITE_CHUNK) + unacknowledgedReply(102, 1, 2)
                + "> ACK psn=101 syndrome=0x60 msn=1\n" + write(101, "") + reply(102, 1, 2));

        assertThat(Script.verdicts(report)).containsExactly("warning request-lost 101");
        assertThat(report.connection(1).rpc()).containsExactly(new RpcTotals(0, 1, 1, 0, 1, 2, 0, 1, 0, true));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            false | va=0x1000 | rpc-chunk-invalidated | given the call up
            true  | va=0x1000 | rpc-chunk-invalidated | It had already replied
            false | va=0x1201 | rpc-chunk-overrun     | It starts at 0x1201, but the segment has 1024 B from 0x1000
            false | va=0xfff  | rpc-chunk-overrun     | It starts at 0xfff
            """)
    void aRefusalIsExplainedByItsCall(boolean answered, String fields, String code, String reason) throws IOException {
        int psn = answered ? 102 : 101;
        Report report = analyze(
                OPENING + call(1, WRITE_CHUNK) + (answered ? reply(101, 1, 2) : "") + write(psn, fields) + nak(psn));

        assertThat(Script.verdicts(report))
                .containsExactly("error " + code + " " + psn, "error remote-access-error " + psn);
        assertThat(report.findings()).map(Finding::cause).containsExactly(0, 1);
        assertThat(report.findings().get(0).summary())
                .contains("call 0x1 (program 100003, version 3, procedure 6)", reason);
    }

    @Test
    void aWrongAccessThatWorksIsAWarning() throws IOException {
        assertThat(only(
                        "warning rpc-chunk-overrun 101",
                        OPENING + call(1, READ_CHUNK) + write(101, "") + reply(102, 1, 2)))
                .contains("only for READs");
        only(
                "warning rpc-chunk-invalidated 102",
                OPENING + call(1, WRITE_CHUNK) + reply(101, 1, 2) + write(102, "") + ack(102));
    }

    @Test
    void whatTheCaptureMissedAccusesNobody() throws IOException {
        String missedCall = OPENING
                + call(1, WRITE_CHUNK)
                + reply(101, 1, 2)
                + write(102, "")
                + reply(103, 2, 2)
                + call(3, NO_CHUNKS);
        String missedReplies =
                OPENING + call(1, NO_CHUNKS) + call(2, NO_CHUNKS) + call(3, NO_CHUNKS) + reply(103, 3, 2);
        String unreadableReply = OPENING + call(1, NO_CHUNKS) + "< SEND_ONLY psn=101 payload=8\n" + ack(101)
                + call(2, NO_CHUNKS) + call(3, NO_CHUNKS);

        for (String script : List.of(missedCall, missedReplies, unreadableReply)) {
            Report report = analyze(script);
            assertThat(withoutNotes(report)).as(script).isEmpty();
            assertThat(report.connection(1).rpc().get(0).complete()).isFalse();
        }
    }

    @Test
    void memoryThatSeveralCallsShareIsNotJudged() throws IOException {
        assertHealthy(OPENING
                + call(1, WRITE_CHUNK)
                + call(2, WRITE_CHUNK)
                + reply(101, 2, 2)
                + write(102, "")
                + reply(103, 1, 2));
    }

    @Test
    void errorsNameTheCallAndItsChunks() throws IOException {
        assertThat(only(
                        "error rpc-error -1",
                        OPENING + call(1, WRITE_CHUNK) + "< SEND_ONLY psn=101 payload=20 words=1,1,2,4,2\n" + ack(101)))
                .contains("ERR_CHUNK", "a Write chunk of 1024 B, in 1 segment");
        assertThat(only(
                        "error rpc-error -1",
                        OPENING + call(1, NO_CHUNKS) + "< SEND_ONLY psn=101 payload=28 words=1,1,2,4,1,2,2\n"
                                + ack(101)))
                .contains("ERR_VERS");
    }

    private static String pipeline(int credits, String serverTime) {
        return OPENING
                + call(1, NO_CHUNKS)
                + reply(101, 1, credits)
                + call(2, NO_CHUNKS)
                + IntStream.range(3, 13)
                        .mapToObj(xid -> call(xid, NO_CHUNKS) + serverTime + reply(99 + xid, xid - 1, credits))
                        .collect(Collectors.joining());
    }

    @Test
    void creditsAreExhaustedOnlyIfAllAreInUse() throws IOException {
        assertThat(only("warning rpc-credits-exhausted -1", pipeline(2, "+1ms\n")))
                .contains("no credit left for 10.2 ms", "asked for 128 and the server granted 2", "10 times");
        only("note rpc-credits-exhausted -1", pipeline(2, ""));
        assertHealthy(pipeline(3, "+1ms\n"));
    }

    @Test
    void breachesOfTheGrantAreNamed() throws IOException {
        String granted = OPENING + call(1, NO_CHUNKS);
        only(
                "warning rpc-credits-exceeded 4",
                granted + reply(101, 1, 2) + call(2, NO_CHUNKS) + call(3, NO_CHUNKS) + call(4, NO_CHUNKS));
        assertThat(only("warning rpc-credits-exhausted -1", granted + reply(101, 1, 0)))
                .contains("granted 0 credits");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            two-credits    | note rpc-credits-exhausted    | 32 | no credit left for 862 ms
            reads-too-much | error rpc-error               | 0  | ERR_CHUNK. The call offered a Write chunk of 8192 B
            answers-twice  | error rpc-chunk-invalidated   | 2  | invalidated that key itself
            holds-readdir  | error rpc-chunk-invalidated   | 1  | given the call up
            """)
    void theFaultThatLinuxsClientMetComesFirst(String name, String verdict, long tied, String words)
            throws IOException {
        Report report = Analysis.of(NFS.resolve(name + ".pcap.gz")).run();

        assertThat(Script.verdicts(report).get(0)).startsWith(verdict);
        assertThat(report.findings())
                .filteredOn(finding -> finding.cause() == 0)
                .hasSize(1);
        assertThat(report.findings().get(0).summary()).contains(words);
        assertThat(report.connection(1).rpc()).map(RpcTotals::tied).containsExactly(tied);
    }

    @Test
    void aCaptureThatMissesFramesOfLinuxsClientFindsNoBreach() throws IOException {
        List<Script.Frame> whole = unpack("two-credits");
        for (int seed = 0; seed < 100; seed++) {
            Random random = new Random(seed);
            double loss = random.nextDouble() / 5;
            List<Script.Frame> some = whole.stream()
                    .skip(random.nextInt(100))
                    .filter(frame -> random.nextDouble() > loss)
                    .toList();

            assertThat(Script.verdicts(analyze(some)))
                    .as("seed %d", seed)
                    .noneMatch(verdict -> verdict.matches(".* rpc-(chunk|credits-exceeded).*"));
        }
    }

    @Test
    void callbacksHaveBooksOfTheirOwn() throws IOException {
        Report report = assertHealthy(OPENING + call(1, NO_CHUNKS)
                + "< SEND_ONLY psn=101 payload=60 words=1,1,1,0,0,0,0,1,0,2,0x40000000,1,1\n" + ack(101)
                + "> SEND_ONLY psn=2 payload=60 words=1,1,1,0,0,0,0,1,1\n< ACK psn=2 msn=3\n" + reply(102, 1, 2));

        assertThat(report.connection(1).rpc()).map(RpcTotals::replies).containsExactly(1L, 1L);
    }

    @Test
    void otherDataIsNotTakenForRpc() throws IOException {
        for (String words : List.of("1,1,1,1,1,1,1,1", "7,1,1,0,0,0,0,8,0", "7,1,1,4,2", "7,1,1,0,0,1,-1")) {
            assertThat(assertHealthy("> SEND_ONLY psn=0\n< ACK psn=0 msn=1\n> SEND_ONLY psn=1 payload=64 words=" + words
                                    + "\n< ACK psn=1 msn=2")
                            .connection(1)
                            .rpc())
                    .isEmpty();
        }
    }
}
