package io.jrxe.interop.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.examples.rpc.Blocks;
import io.jrxe.examples.rpc.RpcDemo;
import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.Tools;
import io.jrxe.interop.support.Tshark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Wireshark's reading of {@link RpcDemo}. The XIDs 1 to 4 are its NULL, WRITE, READ and ECHO. */
class DissectionIT {
    /** Initiator depth 0, 128 responder resources, 6 retries and no RNR retry. */
    static final String NFS_CLIENT_TERMS = "0x00 0x80 0x06 0x00";

    private static Path capture;

    @BeforeAll
    static void runTheDemo(@TempDir Path folder) {
        capture = folder.resolve("rpc.pcap");
        Tools.java()
                .with("-cp", System.getProperty("java.class.path"), RpcDemo.class.getName(), capture)
                .output();
    }

    @Test
    void eachRequestHasTheTermsOfLinuxsClient() {
        assertThat(requestedTerms(capture)).hasSize(3).containsOnly(NFS_CLIENT_TERMS);
    }

    @Test
    void theTransportHeadersHaveTheChunksThatTheDemoNames() {
        assertThat(rows(
                        capture,
                        "rpcordma.xid <= 4",
                        "rpcordma.xid",
                        "rpcordma.version",
                        "rpcordma.flow_control",
                        "rpcordma.msg_type",
                        "rpcordma.reads_count",
                        "rpcordma.writes_count",
                        "rpcordma.reply_count",
                        "rpcordma.rdma_length",
                        "rpcordma.position"))
                .containsExactly(
                        "0x00000001 1 128 0 0 0 0",
                        "0x00000001 1 32 0 0 0 0",
                        "0x00000002 1 128 0 1 0 0 6001 48",
                        "0x00000002 1 32 0 0 0 0",
                        "0x00000003 1 128 0 0 1 0 8192",
                        "0x00000003 1 32 0 0 1 0 6001",
                        "0x00000004 1 128 1 1 0 1 6048,6040 0",
                        "0x00000004 1 32 1 0 0 1 6032");
    }

    /** Wireshark cannot put back a Write chunk, whose place only a dissector for the program could know. */
    @Test
    void theRpcMessagesComeTogetherFromTheirChunks() {
        String program = Integer.toString(Blocks.PROGRAM);
        assertThat(rows(capture, "rpc.xid <= 4 && rpc.msgtyp == 0", "rpc.program", "rpcordma.reassembled.length"))
                .containsExactly(program, program + " 6052", program, program + " 6048");
        assertThat(rows(capture, "rpc.xid <= 4 && rpc.msgtyp == 1", "rpc.state_accept", "rpcordma.reassembled.length"))
                .containsExactly("0", "0", "0", "0 6032");
    }

    @Test
    void aReplyInvalidatesTheKeyOfItsCall() {
        List<String> handles = rows(capture, "rpcordma.xid == 2 && rpcordma.rdma_handle", "rpcordma.rdma_handle");
        List<String> invalidated =
                Tshark.fields(capture, "rpcordma.xid == 2 && infiniband.ieth", "infiniband.ieth").stream()
                        .map(frame -> "0x" + frame.text("infiniband.ieth"))
                        .toList();
        assertThat(invalidated).hasSize(1).isEqualTo(handles);
    }

    @Test
    void everySendIsRpcOverRdmaAndNoneIsMalformed() {
        String send = "infiniband.bth.opcode in {4, 23}";
        assertThat(rows(capture, send, "rpcordma.version"))
                .hasSizeGreaterThan(800)
                .containsOnly("1");
        assertThat(rows(capture, "_ws.malformed", "frame.number")).isEmpty();
    }

    @Test
    void theAnalyzerTiesTheSameChunksAndSeesTheBurstUseEveryCredit() throws IOException {
        RpcAnalysis analysis = RpcAnalysis.of(capture);

        analysis.assertTiesAreWiresharks();
        assertThat(analysis.findings()).isEmpty();
        assertThat(analysis.report().connection(1).rpc().get(0).peakOutstanding())
                .isEqualTo(32);
    }

    static List<String> requestedTerms(Path packets) {
        String req = "infiniband.cm.req";
        return rows(packets, req, req + ".initdepth", req + ".responderres", req + ".retrcount", req + ".rnrretrcount");
    }

    /** The fields that each matching frame has, with spaces between them. Two passes let chunks be put together. */
    private static List<String> rows(Path packets, String filter, String... fields) {
        Command command = Tshark.command(packets)
                .with("-2", "-o", "rpc.dissect_unknown_programs:TRUE", "-Y", filter, "-T", "fields");
        for (String field : fields) {
            command = command.with("-e", field);
        }
        return command.output()
                .lines()
                .map(line -> line.strip().replaceAll("\t+", " "))
                .toList();
    }
}
