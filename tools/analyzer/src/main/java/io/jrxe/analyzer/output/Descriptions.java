package io.jrxe.analyzer.output;

import io.jrxe.analyzer.compare.Comparison;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.summary.ConnectionSummary;
import io.jrxe.analyzer.summary.DirectionSummary;
import io.jrxe.analyzer.summary.PacketCounts;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.analyzer.summary.RequestTotals;
import io.jrxe.analyzer.summary.RpcTotals;
import io.jrxe.analyzer.summary.TimeSplit;
import io.jrxe.analyzer.summary.UpperProtocol;
import io.jrxe.text.Words;
import io.jrxe.wire.Framing;
import io.jrxe.wire.Timeouts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The sentences that the terminal and the page share. */
public final class Descriptions {
    private Descriptions() {}

    public static String overview(Report report) {
        String text = Words.count(report.frames(), "frame") + ", " + report.roceFrames() + " of them RoCE, over "
                + Words.time(report.durationNanos()) + "; "
                + Words.count(report.connections().size(), "connection") + ".";
        if (report.copies() > 0) {
            text += " Left out: " + Words.count(report.copies(), "packet")
                    + " seen twice (mirror copies, not resends).";
        }
        if (report.batches() > 0) {
            text += " Split into packets: " + Words.count(report.batches(), "frame")
                    + " with a segmentation offload (GSO) batch.";
        }
        Report.OtherEnd other = report.otherEnd();
        if (other != null) {
            text += " The other end, " + other.name() + ", has " + Words.count(other.matched(), "packet")
                    + " in common; its clock is " + Words.time(Math.abs(other.clockOffsetNanos()))
                    + (other.clockOffsetNanos() < 0 ? " behind." : " ahead.");
        }
        return text;
    }

    public static String verdict(Report report) {
        if (report.findings().isEmpty()) {
            return report.roceFrames() == 0 ? "No RoCE traffic." : "No findings.";
        }
        return Words.count(report.count(Severity.ERROR), "error") + ", "
                + Words.count(report.count(Severity.WARNING), "warning") + ", "
                + Words.count(report.count(Severity.NOTE), "note") + ".";
    }

    /** A comparison's differences, with the heading first. */
    public static List<List<String>> differences(Comparison comparison) {
        return Stream.concat(
                        Stream.of(List.of("What", "This capture", "The good one")),
                        comparison.differences().stream().map(each -> List.of(each.topic(), each.here(), each.good())))
                .toList();
    }

    /** The connection and PSNs that a finding concerns. */
    public static String place(Finding finding) {
        List<Integer> psns = finding.psns().stream().distinct().toList();
        String where = finding.connection() > 0
                ? "connection " + finding.connection()
                : finding.connections().isEmpty()
                        ? "link"
                        : Words.count(finding.connections().size(), "connection");
        return psns.isEmpty()
                ? where
                : where + ", PSN " + Words.list(psns.subList(0, Math.min(8, psns.size())))
                        + (psns.size() > 8 ? ", ..." : "");
    }

    public static String frames(Finding finding) {
        String own = finding.frames().isEmpty() ? "none here" : Words.list(finding.frames());
        return finding.otherEndFrames().isEmpty()
                ? own
                : own + "; at the other end " + Words.list(finding.otherEndFrames());
    }

    public static String connection(ConnectionSummary connection) {
        UpperProtocol upper = connection.upperProtocol();
        return connection.encapsulation() + ", " + connection.state()
                + (connection.mtu() > 0 ? ", MTU " + connection.mtu() : "")
                + (connection.cmMessages().isEmpty() ? "" : ", CM " + String.join(" ", connection.cmMessages()))
                + (upper == null ? "" : "; " + upper.describe());
    }

    /** What is known of one direction, by topic. */
    public static Map<String, String> facts(ConnectionSummary connection, int side) {
        Map<String, String> facts = facts(connection.directions().get(side));
        connection.rpc().stream().filter(rpc -> rpc.direction() == side).forEach(rpc -> facts.put("RPC", rpc(rpc)));
        return facts;
    }

    private static String rpc(RpcTotals rpc) {
        return Words.count(rpc.calls(), "call") + ", " + rpc.replies() + " answered"
                + (rpc.errors() > 0 ? ", " + rpc.errors() + " refused" : "")
                + (rpc.complete() ? "; at most " + rpc.peakOutstanding() + " at once" : "")
                + (rpc.granted() < 0 ? "" : "; " + Words.count(rpc.granted(), "credit"))
                + (rpc.tied() + rpc.untied() == 0
                        ? ""
                        : "; " + rpc.tied() + " of the server's " + (rpc.tied() + rpc.untied())
                                + " READs and WRITEs tied to a chunk")
                + (rpc.complete() ? "" : "; some headers are missing or cut, so the use of credits is not judged");
    }

    private static Map<String, String> facts(DirectionSummary direction) {
        Map<String, String> facts = new LinkedHashMap<>();
        RequestTotals work = direction.work();
        facts.put("packets", packets(direction.traffic()));
        if (work.messages() > 0) {
            facts.put(
                    "messages",
                    work.operations().entrySet().stream()
                                    .map(each -> each.getValue().messages() + " " + each.getKey() + " ("
                                            + each.getValue().bytes() + " B)")
                                    .collect(Collectors.joining(", "))
                            + "; "
                            + work.outcomes().entrySet().stream()
                                    .map(each -> each.getValue() + " " + each.getKey())
                                    .collect(Collectors.joining(", ")));
        }
        if (work.goodput() > 0) {
            facts.put("goodput", Words.rate(work.goodput()));
        }
        RequestTotals.Latency latency = work.latency();
        if (latency != null) {
            facts.put(
                    "latency",
                    "p50 " + Words.time(latency.p50()) + ", p90 " + Words.time(latency.p90()) + ", p99 "
                            + Words.time(latency.p99()) + ", max " + Words.time(latency.max()));
        }
        TimeSplit time = direction.timeline().time();
        if (time.lost() > 0) {
            facts.put("time", Words.time(time.total()) + ": " + time.describe());
        }
        if (work.peakOutstanding() > 0) {
            facts.put(
                    "READ depth",
                    "at most " + work.peakOutstanding()
                            + (work.peakOutstanding() == 1 ? " READ or atomic" : " READs and atomics") + " outstanding"
                            + (direction.negotiatedDepth() < 0
                                    ? ""
                                    : ", of " + direction.negotiatedDepth() + " negotiated"));
        }
        if (work.resends() > 0) {
            facts.put(
                    "resends",
                    Words.count(work.resends(), "packet")
                            + (work.recoveryNanos() > 0
                                    ? ", " + Words.time(work.recoveryNanos()) + " lost to recovery"
                                    : "")
                            + (work.impliedTimeout() < 0
                                    ? ""
                                    : "; fits timeout " + work.impliedTimeout() + " ("
                                            + Words.time(Timeouts.ackTimeoutNanos(work.impliedTimeout())) + ")")
                            + (work.impliedRetryCount() < 0 ? "" : ", retry_cnt " + work.impliedRetryCount()));
        }
        return facts;
    }

    private static String packets(PacketCounts traffic) {
        if (traffic.packets() == 0) {
            return "none captured";
        }
        StringBuilder text = new StringBuilder().append(traffic.packets());
        StringJoiner kinds = new StringJoiner(", ", " (", ")").setEmptyValue("");
        new TreeMap<>(Map.of("ACK", traffic.acks(), "NAK", traffic.naks(), "CNP", traffic.cnps()))
                .forEach((kind, count) -> {
                    if (count > 0) {
                        kinds.add(Words.count(count, kind));
                    }
                });
        text.append(kinds);
        if (!traffic.dscp().isEmpty()) {
            long capable = traffic.ecn().get(1) + traffic.ecn().get(2);
            long marked = traffic.ecn().get(Framing.CONGESTION_EXPERIENCED);
            text.append("; DSCP ").append(Words.list(traffic.dscp()));
            text.append(capable + marked == 0 ? ", ECN off" : ", ECN on")
                    .append(marked > 0 ? " (" + marked + " marked)" : "");
        }
        if (traffic.vlan() >= 0) {
            text.append(", VLAN ")
                    .append(traffic.vlan())
                    .append(" priority ")
                    .append(Words.list(traffic.vlanPriorities()));
        }
        return text.toString();
    }
}
