package io.jrxe.interop.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.Analysis;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.summary.Message;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.interop.support.Tshark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The analyzer's reading of a capture of RPC-over-RDMA. */
record RpcAnalysis(Path capture, Report report) {
    static RpcAnalysis of(Path capture) throws IOException {
        return new RpcAnalysis(capture, Analysis.of(capture).withMessages().run());
    }

    /** Those about RPC, notes apart. */
    List<Finding> findings() {
        return report.findings().stream()
                .filter(each -> each.code().name().startsWith("RPC_") && each.severity() != Severity.NOTE)
                .toList();
    }

    /** Every READ and WRITE must be tied to a call in which tshark finds its key. */
    void assertTiesAreWiresharks() {
        Map<Long, String> keys =
                Tshark.fields(capture, "infiniband.reth", "frame.number", "infiniband.reth.r_key").stream()
                        .collect(Collectors.toMap(
                                frame -> frame.number("frame.number"), frame -> frame.text("infiniband.reth.r_key")));
        Map<Long, String> calls = Tshark.command(capture)
                .with("-Y", "rpcordma.rdma_handle", "-T", "fields")
                .with("-e", "frame.number", "-e", "rpcordma.xid", "-e", "rpcordma.rdma_handle")
                .output()
                .lines()
                .collect(Collectors.toMap(line -> Long.valueOf(line.split("\t", -1)[0]), line -> line));
        List<Message> accesses = report.messages().stream()
                .filter(message -> message.operation().matches("READ|WRITE"))
                .toList();
        assertThat(accesses).isNotEmpty().allSatisfy(access -> {
            assertThat(access.rpc()).isNotNull();
            assertThat(calls.get(access.rpc().callFrame()))
                    .contains(String.format("0x%08x", access.rpc().xid()), keys.get(access.frame()));
        });
    }

    long bytesOf(String part) {
        return report.messages().stream()
                .filter(message -> message.rpc() != null && message.rpc().part().equals(part))
                .mapToLong(Message::bytes)
                .sum();
    }
}
