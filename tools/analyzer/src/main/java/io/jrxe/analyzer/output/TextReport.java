package io.jrxe.analyzer.output;

import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.summary.ConnectionSummary;
import io.jrxe.analyzer.summary.DirectionSummary;
import io.jrxe.analyzer.summary.Message;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.text.Words;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A report for the terminal: findings first, then connections. */
public final class TextReport {
    private static final int WIDTH = 110;
    private static final int MAX_CONNECTIONS = 50;

    private final Writer out;

    private TextReport(Writer out) {
        this.out = out;
    }

    public static void write(Report report, Writer out) throws IOException {
        TextReport text = new TextReport(out);
        text.paragraph("", report.name() + ": " + Descriptions.overview(report));
        text.paragraph("", Descriptions.verdict(report));
        for (int i = 0; i < report.findings().size(); i++) {
            text.finding(i + 1, report.findings().get(i));
        }
        text.connections(report);
        text.messages(report.messages());
        out.flush();
    }

    private void finding(int id, Finding finding) throws IOException {
        out.write('\n');
        paragraph(
                "",
                "Finding " + id + ": " + finding.severity() + " " + finding.code() + " (" + Descriptions.place(finding)
                        + ")");
        paragraph("  ", finding.summary());
        paragraph("  Effect: ", finding.effect());
        paragraph("  Advice: ", finding.advice());
        paragraph("  Frames: ", Descriptions.frames(finding));
    }

    private void connections(Report report) throws IOException {
        Set<Integer> troubled =
                report.findings().stream().map(Finding::connection).collect(Collectors.toSet());
        int hidden = 0;
        for (int id = 1; id <= report.connections().size(); id++) {
            if (id > MAX_CONNECTIONS && !troubled.contains(id)) {
                hidden++;
                continue;
            }
            ConnectionSummary connection = report.connection(id);
            out.write('\n');
            paragraph(
                    "",
                    "Connection " + id + ": " + connection.title() + " (" + Descriptions.connection(connection) + ")");
            for (DirectionSummary direction : connection.directions()) {
                paragraph("  from ", direction.sender());
                for (Map.Entry<String, String> fact :
                        Descriptions.facts(direction).entrySet()) {
                    paragraph(
                            "    " + fact.getKey()
                                    + " ".repeat(12 - fact.getKey().length()),
                            fact.getValue());
                }
            }
        }
        if (hidden > 0) {
            out.write("\n" + Words.count(hidden, "more connection")
                    + " without findings: see --json, or select with --address and --qp.\n");
        }
    }

    private void messages(List<Message> messages) throws IOException {
        if (!messages.isEmpty()) {
            out.write("\nMessages:\n");
        }
        for (Message message : messages) {
            out.write("  " + Words.seconds(message.nanos()) + " connection " + message.connection()
                    + (message.direction() == 0 ? " -> " : " <- ")
                    + message.operation() + " " + message.bytes() + " B psn=" + message.psn() + " packets="
                    + message.packets()
                    + (message.frame() > 0 ? " frame=" + message.frame() : "")
                    + (message.srq() == null ? "" : " srq=" + message.srq())
                    + (message.immediate() == null ? "" : " imm=" + Words.hex(message.immediate()))
                    + (message.original() == null ? "" : " original=" + Words.hex(message.original()))
                    + " " + message.status()
                    + (message.latencyNanos() < 0 ? "" : " in " + Words.time(message.latencyNanos())) + "\n");
        }
    }

    /** Wraps text under a hanging label. */
    private void paragraph(String label, String text) throws IOException {
        StringBuilder line = new StringBuilder(label);
        for (String word : Words.printable(text).split(" ", -1)) {
            if (line.length() > label.length() && line.length() + word.length() > WIDTH) {
                out.write(line.toString().stripTrailing() + "\n");
                line = new StringBuilder(" ".repeat(label.length()));
            }
            line.append(word).append(' ');
        }
        out.write(line.toString().stripTrailing() + "\n");
    }
}
