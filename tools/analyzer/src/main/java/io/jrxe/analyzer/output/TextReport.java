package io.jrxe.analyzer.output;

import io.jrxe.analyzer.compare.Comparison;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.summary.ConnectionSummary;
import io.jrxe.analyzer.summary.Message;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.analyzer.summary.Verdict;
import io.jrxe.text.Words;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A report for the terminal: the verdict first, then findings, then connections. */
public final class TextReport {
    private static final int WIDTH = 110;
    private static final int MAX_CONNECTIONS = 50;

    private static final int MAX_ROWS = 10;

    private final Writer out;

    private TextReport(Writer out) {
        this.out = out;
    }

    public static void write(Report report, Writer out) throws IOException {
        write(report, null, out);
    }

    public static void write(Report report, @Nullable Comparison comparison, Writer out) throws IOException {
        TextReport text = new TextReport(out);
        text.paragraph("", report.name() + ": " + Descriptions.overview(report));
        text.paragraph("", Descriptions.verdict(report));
        if (report.connections().size() > 1) {
            text.verdict(report.verdict());
        }
        if (comparison != null) {
            text.comparison(comparison);
        }
        text.findings(report.findings());
        text.connections(report);
        text.messages(report.messages());
        out.flush();
    }

    private void verdict(Verdict verdict) throws IOException {
        if (!verdict.sentences().isEmpty()) {
            out.write('\n');
            paragraph("", String.join(" ", verdict.sentences()));
        }
        if (verdict.flows().size() > 1) {
            table("Flows", verdict.flows().size(), VerdictTables.flows(verdict, MAX_ROWS));
        }
        if (verdict.hosts().size() > 2) {
            table("Hosts", verdict.hosts().size(), VerdictTables.hosts(verdict, MAX_ROWS));
        }
    }

    private void comparison(Comparison comparison) throws IOException {
        out.write('\n');
        paragraph(
                "",
                "Compared with " + comparison.goodName()
                        + (comparison.differences().isEmpty() ? ", nothing differs." : ":"));
        if (!comparison.differences().isEmpty()) {
            columns(Descriptions.differences(comparison));
        }
        if (!comparison.alike().isEmpty()) {
            paragraph("  Alike: ", String.join(", ", comparison.alike()) + ".");
        }
        if (!comparison.unknown().isEmpty()) {
            paragraph("  Only one shows: ", String.join(", ", comparison.unknown()) + ".");
        }
    }

    private void table(String title, int all, List<List<String>> rows) throws IOException {
        out.write(
                "\n" + title + ", worst first" + (all > MAX_ROWS ? " (" + MAX_ROWS + " of " + all + ")" : "") + ":\n");
        columns(rows);
    }

    private void columns(List<List<String>> rows) throws IOException {
        int[] widths = IntStream.range(0, rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElse(0))
                .toArray();
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                line.append("  ")
                        .append(row.get(column))
                        .append(" ".repeat(widths[column] - row.get(column).length()));
            }
            out.write(line.toString().stripTrailing() + "\n");
        }
    }

    /** What a cause accounts for takes one line beneath it, except for the errors. */
    private void findings(List<Finding> findings) throws IOException {
        Map<Integer, List<Integer>> symptoms = IntStream.rangeClosed(1, findings.size())
                .boxed()
                .collect(Collectors.groupingBy(id -> findings.get(id - 1).cause()));
        for (int id = 1; id <= findings.size(); id++) {
            Finding finding = findings.get(id - 1);
            if (finding.cause() == 0 || finding.severity() == Severity.ERROR) {
                finding(id, finding);
            }
            List<Integer> own = symptoms.get(id);
            if (own != null) {
                Map<Code, Long> codes = own.stream()
                        .collect(Collectors.groupingBy(
                                each -> findings.get(each - 1).code(), TreeMap::new, Collectors.counting()));
                paragraph(
                        "  Covers: ",
                        codes.entrySet().stream()
                                        .map(each -> each.getValue() + " " + each.getKey())
                                        .collect(Collectors.joining(", "))
                                + " (" + (own.size() == 1 ? "finding " : "findings ") + Words.list(own)
                                + " in --json)");
            }
        }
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
        String filter = Annotation.displayFilter(finding);
        if (filter != null) {
            out.write("  Wireshark: " + filter + "\n"); // not wrapped, so that it can be pasted
        }
    }

    private void connections(Report report) throws IOException {
        Set<Integer> troubled = report.findings().stream()
                .filter(finding -> finding.cause() == 0 || finding.severity() == Severity.ERROR)
                .map(Finding::connection)
                .collect(Collectors.toSet());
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
            for (int side = 0; side < 2; side++) {
                paragraph("  from ", connection.directions().get(side).sender());
                for (Map.Entry<String, String> fact :
                        Descriptions.facts(connection, side).entrySet()) {
                    paragraph(
                            "    " + fact.getKey()
                                    + " ".repeat(12 - fact.getKey().length()),
                            fact.getValue());
                }
            }
        }
        if (hidden > 0) {
            out.write("\n" + Words.count(hidden, "more connection")
                    + " without findings of their own: see --json, or select with --address and --qp.\n");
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
                    + (message.latencyNanos() < 0 ? "" : " in " + Words.time(message.latencyNanos()))
                    + (message.rpc() == null ? "" : ": " + message.rpc()) + "\n");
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
