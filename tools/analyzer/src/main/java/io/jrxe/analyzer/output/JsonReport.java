package io.jrxe.analyzer.output;

import io.jrxe.analyzer.compare.Comparison;
import io.jrxe.analyzer.decode.RpcRole;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.summary.ConnectionSummary;
import io.jrxe.analyzer.summary.DirectionSummary;
import io.jrxe.analyzer.summary.Message;
import io.jrxe.analyzer.summary.PacketCounts;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.analyzer.summary.RequestTotals;
import io.jrxe.analyzer.summary.RpcTotals;
import io.jrxe.analyzer.summary.UpperProtocol;
import io.jrxe.analyzer.summary.Verdict;
import io.jrxe.text.Json;
import io.jrxe.text.Words;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A report as one JSON object. What the capture does not reveal is null. */
public final class JsonReport {
    private JsonReport() {}

    /** Keeps its fields in order, and takes null values. */
    private static final class Fields {
        final Map<String, @Nullable Object> map = new LinkedHashMap<>();

        Fields with(String name, @Nullable Object value) {
            map.put(name, value);
            return this;
        }

        Fields known(String name, long value, boolean known) {
            return with(name, known ? value : null);
        }
    }

    public static void write(Report report, boolean withMessages, Writer out) throws IOException {
        write(report, withMessages, null, out);
    }

    public static void write(Report report, boolean withMessages, @Nullable Comparison comparison, Writer out)
            throws IOException {
        Report.OtherEnd other = report.otherEnd();
        Fields fields = new Fields()
                .with("frames", report.frames())
                .with("roce_frames", report.roceFrames())
                .with("mirror_copies", report.copies())
                .with("gso_batches", report.batches())
                .with("start", seconds(report.startEpochNanos()))
                .with("duration", seconds(report.durationNanos()))
                .with("connections", numbered(report.connections().size(), id -> connection(id, report.connection(id))))
                .with(
                        "findings",
                        numbered(
                                report.findings().size(),
                                id -> finding(id, report.findings().get(id - 1))))
                .with("verdict", verdict(report.verdict()).map)
                .with("warnings", report.warnings());
        if (other != null) {
            fields.with(
                    "other_end",
                    new Fields()
                            .with("frames", other.frames())
                            .with("clock_offset", seconds(other.clockOffsetNanos()))
                            .with("matched", other.matched())
                            .map);
        }
        if (comparison != null) {
            fields.with("comparison", comparison(comparison).map);
        }
        if (withMessages) {
            fields.with(
                    "messages",
                    numbered(
                            report.messages().size(),
                            id -> message(report.messages().get(id - 1))));
        }
        new Json(out).line(fields.map);
    }

    /** Builds each element only when it is written, so that a long report takes no memory twice. */
    private static Iterable<Object> numbered(int count, IntFunction<Fields> element) {
        return () -> IntStream.rangeClosed(1, count)
                .<Object>mapToObj(id -> element.apply(id).map)
                .iterator();
    }

    private static Fields verdict(Verdict verdict) {
        return new Fields()
                .with("sentences", verdict.sentences())
                .with(
                        "flows",
                        numbered(
                                verdict.flows().size(),
                                rank -> flow(verdict.flows().get(rank - 1))))
                .with(
                        "hosts",
                        numbered(
                                verdict.hosts().size(),
                                rank -> host(verdict.hosts().get(rank - 1))));
    }

    private static Fields flow(Verdict.FlowRow flow) {
        Fields time = new Fields();
        flow.time().parts().forEach((name, nanos) -> time.with(name, seconds(nanos)));
        return new Fields()
                .with("connection", flow.connection())
                .with("direction", flow.direction())
                .with("from", flow.from())
                .with("to", flow.to())
                .with("bytes", flow.bytes())
                .known("goodput_bit_s", Math.round(flow.goodput()), flow.goodput() > 0)
                .with("resends", flow.resends())
                .with("marks", flow.marks())
                .with("time", time.map)
                .known("finding", flow.finding(), flow.finding() > 0);
    }

    private static Fields host(Verdict.HostRow host) {
        return new Fields()
                .with("address", host.address())
                .with("flows", host.flows())
                .with("bytes_sent", host.sentBytes())
                .with("bytes_received", host.receivedBytes())
                .with("resends", host.resends())
                .with("marks", host.marks())
                .with("time_lost", seconds(host.lostNanos()))
                .known("finding", host.finding(), host.finding() > 0);
    }

    private static Fields comparison(Comparison comparison) {
        return new Fields()
                .with(
                        "differences",
                        comparison.differences().stream()
                                .map(each -> new Fields()
                                        .with("topic", each.topic())
                                        .with("here", each.here())
                                        .with("good", each.good())
                                        .map)
                                .toList())
                .with("alike", comparison.alike())
                .with("unknown", comparison.unknown());
    }

    private static Fields finding(int id, Finding finding) {
        return new Fields()
                .with("id", id)
                .with("code", finding.code().toString())
                .with("severity", finding.severity().toString())
                .known("connection", finding.connection(), finding.connection() > 0)
                .known("direction", finding.direction(), finding.connection() > 0)
                .known("psn", finding.psn(), finding.psn() >= 0)
                .with("count", finding.count())
                .with("psns", finding.psns())
                .with("frames", finding.frames())
                .with("other_end_frames", finding.otherEndFrames())
                .with("summary", finding.summary())
                .with("effect", finding.effect())
                .with("advice", finding.advice())
                .with("resent", finding.resent())
                .with("time_lost", seconds(finding.lostNanos()))
                .with("display_filter", Annotation.displayFilter(finding))
                .with("connections", finding.connections())
                .with("hosts", finding.hosts())
                .known("cause", finding.cause(), finding.cause() > 0);
    }

    private static Fields connection(int id, ConnectionSummary connection) {
        UpperProtocol upper = connection.upperProtocol();
        return new Fields()
                .with("id", id)
                .with("service", connection.service())
                .with("encapsulation", connection.encapsulation())
                .with("state", connection.state())
                .with("first_frame", connection.firstFrame())
                .known("mtu", connection.mtu(), connection.mtu() > 0)
                .with("cm", connection.cmMessages())
                .with(
                        "upper_protocol",
                        upper == null
                                ? null
                                : new Fields().with("name", upper.name()).with("terms", upper.terms()).map)
                .with(
                        "rpc",
                        connection.rpc().stream().map(each -> rpc(each).map).toList())
                .with("directions", List.of(direction(connection.forward()).map, direction(connection.backward()).map));
    }

    private static Fields rpc(RpcTotals rpc) {
        return new Fields()
                .with("direction", rpc.direction())
                .with("calls", rpc.calls())
                .with("replies", rpc.replies())
                .with("errors", rpc.errors())
                .known("credits", rpc.granted(), rpc.granted() >= 0)
                .known("peak_outstanding", rpc.peakOutstanding(), rpc.complete())
                .with("time_without_credit", rpc.complete() ? seconds(rpc.nanosAtLimit()) : null)
                .with("tied", rpc.tied())
                .with("untied", rpc.untied());
    }

    private static Fields role(RpcRole role) {
        return new Fields()
                .with("xid", role.xidText())
                .with("part", role.part())
                .known("call_frame", role.callFrame(), role.callFrame() > 0);
    }

    private static Fields direction(DirectionSummary direction) {
        PacketCounts traffic = direction.traffic();
        Fields ecn = new Fields();
        for (int i = 0; i < PacketCounts.ECN_NAMES.size(); i++) {
            ecn.with(PacketCounts.ECN_NAMES.get(i), traffic.ecn().get(i));
        }
        Fields fields = new Fields()
                .with("src", direction.source())
                .known("src_qp", direction.sourceQp(), direction.sourceQp() >= 0)
                .with("dst", direction.destination())
                .known("dest_qp", direction.destinationQp(), direction.destinationQp() >= 0)
                .with("packets", traffic.packets())
                .with("acks", traffic.acks())
                .with("naks", traffic.naks())
                .with("cnps", traffic.cnps())
                .known("mtu", direction.mtu(), direction.mtu() > 0)
                .with("dscp", traffic.dscp())
                .known("vlan", traffic.vlan(), traffic.vlan() >= 0)
                .with("vlan_priority", traffic.vlanPriorities())
                .with("ecn", ecn.map)
                .known("negotiated_depth", direction.negotiatedDepth(), direction.negotiatedDepth() >= 0);
        return withWork(fields, direction.work());
    }

    private static Fields withWork(Fields fields, RequestTotals work) {
        Fields operations = new Fields();
        work.operations()
                .forEach((name, total) -> operations.with(
                        name, new Fields().with("messages", total.messages()).with("bytes", total.bytes()).map));
        RequestTotals.Latency latency = work.latency();
        return fields.with("messages", work.messages())
                .with("bytes", work.bytes())
                .with("operations", operations.map)
                .with("outcomes", work.outcomes())
                .known("goodput_bit_s", Math.round(work.goodput()), work.goodput() > 0)
                .with(
                        "latency_us",
                        latency == null
                                ? null
                                : new Fields()
                                        .with("p50", micros(latency.p50()))
                                        .with("p90", micros(latency.p90()))
                                        .with("p99", micros(latency.p99()))
                                        .with("max", micros(latency.max()))
                                        .map)
                .with("resends", work.resends())
                .with("time_lost", seconds(work.recoveryNanos()))
                .with("peak_outstanding", work.peakOutstanding())
                .known("implied_timeout", work.impliedTimeout(), work.impliedTimeout() >= 0)
                .known("implied_retry_count", work.impliedRetryCount(), work.impliedRetryCount() >= 0);
    }

    private static Fields message(Message message) {
        return new Fields()
                .with("connection", message.connection())
                .with("direction", message.direction())
                .known("frame", message.frame(), message.frame() > 0)
                .with("time", seconds(message.nanos()))
                .with("operation", message.operation())
                .with("psn", message.psn())
                .with("packets", message.packets())
                .with("bytes", message.bytes())
                .with("status", message.status().toString())
                .with("latency_us", message.latencyNanos() < 0 ? null : micros(message.latencyNanos()))
                .with("immediate", message.immediate())
                .with("srq", message.srq())
                .with("original", message.original() == null ? null : Words.hex(message.original()))
                .with("rpc", message.rpc() == null ? null : role(message.rpc()).map);
    }

    private static BigDecimal seconds(long nanos) {
        return BigDecimal.valueOf(nanos, 9);
    }

    private static BigDecimal micros(long nanos) {
        return BigDecimal.valueOf(nanos, 3);
    }
}
