package io.jrxe.analyzer.compare;

import static io.jrxe.analyzer.compare.Topic.measure;
import static io.jrxe.analyzer.compare.Topic.setting;

import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.summary.ConnectionSummary;
import io.jrxe.analyzer.summary.DirectionSummary;
import io.jrxe.analyzer.summary.Handshake;
import io.jrxe.analyzer.summary.PacketCounts;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.analyzer.summary.RequestTotals;
import io.jrxe.analyzer.summary.UpperProtocol;
import io.jrxe.text.Words;
import io.jrxe.wire.Framing;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** What is compared: settings first, since they are the likely causes, and then the measures that show the effects. */
final class Topics {
    static final List<Topic> ALL = List.of(
            setting(
                    "transport",
                    report -> connections(report).map(each -> each.service() + " on " + each.encapsulation())),
            setting(
                    "MTU",
                    report -> connections(report).map(ConnectionSummary::mtu).filter(mtu -> mtu > 0)),
            setting(
                    "negotiated READ depth",
                    report -> directions(report)
                            .map(DirectionSummary::negotiatedDepth)
                            .filter(depth -> depth >= 0)),
            setting("DSCP", report -> traffic(report).flatMap(each -> each.dscp().stream())),
            setting("VLAN priority", report -> traffic(report).flatMap(Topics::priorities)),
            setting(
                    "ECN",
                    report -> traffic(report)
                            .filter(each -> !each.dscp().isEmpty())
                            .map(Topics::ecn)),
            setting("timeout from the CM", report -> handshakes(report).map(Handshake::ackTimeout)),
            setting("retry_cnt from the CM", report -> handshakes(report).map(Handshake::retryCount)),
            setting("rnr_retry from the CM", report -> handshakes(report).map(Handshake::rnrRetryCount)),
            setting(
                    "timeout that resends fit",
                    report -> work(report).map(RequestTotals::impliedTimeout).filter(timeout -> timeout >= 0)),
            setting("upper protocol", report -> upperProtocols(report).map(UpperProtocol::name)),
            setting("upper protocol's terms", report -> upperProtocols(report).flatMap(Topics::terms)),
            setting("operations", report -> work(report).flatMap(each -> each.operations().keySet().stream())),
            measure("connections", report -> report.connections().size(), Topics::whole),
            measure(
                    "mean message size",
                    report -> share(
                            work(report).mapToLong(RequestTotals::bytes).sum(),
                            work(report).mapToLong(RequestTotals::messages).sum()),
                    bytes -> whole(bytes) + " B"),
            measure(
                    "most READs outstanding",
                    report -> work(report)
                            .mapToDouble(RequestTotals::peakOutstanding)
                            .filter(peak -> peak > 0)
                            .max()
                            .orElse(Double.NaN),
                    Topics::whole),
            measure("median latency", report -> median(latencies(report, RequestTotals.Latency::p50)), Topics::time),
            measure(
                    "worst p99 latency",
                    report ->
                            latencies(report, RequestTotals.Latency::p99).max().orElse(Double.NaN),
                    Topics::time),
            measure(
                    "median goodput",
                    report -> median(
                            work(report).mapToDouble(RequestTotals::goodput).filter(rate -> rate > 0)),
                    Words::rate),
            shareOfPackets("resends", direction -> direction.work().resends()),
            shareOfPackets("NAKs", direction -> direction.traffic().naks()),
            shareOfPackets("ECN marks", direction -> direction.traffic().ecn().get(Framing.CONGESTION_EXPERIENCED)),
            shareOfPackets("CNPs", direction -> direction.traffic().cnps()),
            setting("errors and warnings", Topics::codes));

    private Topics() {}

    private static Stream<ConnectionSummary> connections(Report report) {
        return report.connections().stream();
    }

    private static Stream<DirectionSummary> directions(Report report) {
        return connections(report).flatMap(connection -> connection.directions().stream());
    }

    private static Stream<PacketCounts> traffic(Report report) {
        return directions(report).map(DirectionSummary::traffic).filter(each -> each.packets() > 0);
    }

    private static Stream<RequestTotals> work(Report report) {
        return directions(report).map(DirectionSummary::work);
    }

    private static Stream<Handshake> handshakes(Report report) {
        return connections(report).flatMap(connection -> Stream.ofNullable(connection.handshake()));
    }

    private static Stream<UpperProtocol> upperProtocols(Report report) {
        return connections(report).flatMap(connection -> Stream.ofNullable(connection.upperProtocol()));
    }

    private static Stream<String> terms(UpperProtocol protocol) {
        return protocol.terms().entrySet().stream()
                .filter(term -> !term.getKey().equals("queue_id"))
                .map(term -> term.getKey().replace('_', ' ') + " " + term.getValue());
    }

    private static Stream<String> priorities(PacketCounts traffic) {
        return traffic.vlan() < 0
                ? Stream.of("untagged")
                : traffic.vlanPriorities().stream().map(String::valueOf);
    }

    private static String ecn(PacketCounts traffic) {
        return traffic.ecn().stream().skip(1).anyMatch(count -> count > 0) ? "on" : "off";
    }

    private static Stream<String> codes(Report report) {
        List<String> codes = report.findings().stream()
                .filter(finding -> finding.severity() != Severity.NOTE)
                .map(finding -> finding.code().toString())
                .toList();
        return codes.isEmpty() ? Stream.of("none") : codes.stream();
    }

    private static DoubleStream latencies(Report report, ToLongFunction<RequestTotals.Latency> percentile) {
        return work(report)
                .flatMap(each -> Stream.ofNullable(each.latency()))
                .mapToLong(percentile)
                .asDoubleStream();
    }

    private static Topic shareOfPackets(String name, ToLongFunction<DirectionSummary> count) {
        return measure(
                name,
                report -> share(
                        directions(report).mapToLong(count).sum(),
                        traffic(report).mapToLong(PacketCounts::packets).sum()),
                share -> share == 0 ? "none" : String.format(Locale.ROOT, "%.3g%% of packets", 100 * share));
    }

    private static double share(long part, long all) {
        return all == 0 ? Double.NaN : (double) part / (double) all;
    }

    private static double median(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return sorted.length == 0 ? Double.NaN : sorted[sorted.length / 2];
    }

    private static String whole(double amount) {
        return Long.toString(Math.round(amount));
    }

    private static String time(double nanos) {
        return Words.time(Math.round(nanos));
    }
}
