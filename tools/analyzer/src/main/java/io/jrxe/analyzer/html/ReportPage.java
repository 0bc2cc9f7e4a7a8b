package io.jrxe.analyzer.html;

import io.jrxe.analyzer.Analysis;
import io.jrxe.analyzer.connection.Observer;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.Pause;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.finding.Findings;
import io.jrxe.analyzer.finding.Loss;
import io.jrxe.analyzer.output.Descriptions;
import io.jrxe.analyzer.output.VerdictTables;
import io.jrxe.analyzer.summary.ConnectionSummary;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.analyzer.summary.Verdict;
import io.jrxe.text.Words;
import io.jrxe.text.html.Html;
import io.jrxe.text.html.Page;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A report as one offline page, whose size is bounded whatever the capture's. */
public final class ReportPage {
    /** A capture of no more packets is drawn in full. */
    private static final int WHOLE_CAPTURE_PACKETS = 2_000;

    private static final int MAX_FINDINGS = 100;
    private static final int MAX_CONNECTIONS = 100;
    private static final int MAX_ROWS = 20;
    private static final int FULLY_DRAWN_FINDINGS = 3;
    private static final int MAX_EVIDENCE_FRAMES = 300;
    private static final int OPENING_PACKETS = 1_000;

    private final Report report;
    private final List<Finding> findings;
    private final Map<Integer, ConnectionSection> stories = new LinkedHashMap<>();
    private final Set<String> drawn = new HashSet<>();
    private final Set<Long> evidence = new HashSet<>();
    private final PauseSection pauses = new PauseSection(drawn);

    private ReportPage(Report report) {
        this.report = report;
        findings = report.findings()
                .subList(0, Math.min(MAX_FINDINGS, report.findings().size()));
    }

    /** Runs the analysis a second time, now knowing which packets to keep. */
    public static String render(Analysis analysis, Report report) throws IOException {
        ReportPage page = new ReportPage(report);
        page.chooseStories();
        Map<Integer, Findings.Place> places = Analysis.places(report.connections());
        analysis.run(new Observer() {
            @Override
            public void accept(Packet packet, int direction, boolean resend, int outstanding) {
                Findings.Place place = places.get(direction);
                ConnectionSection story = place == null ? null : page.stories.get(place.connection());
                if (place != null && story != null) {
                    story.accept(packet, place.direction(), resend, outstanding);
                }
            }

            @Override
            public void accept(Pause pause) {
                if (page.evidence.contains(pause.frame())) {
                    page.pauses.add(pause);
                }
            }
        });
        Html body = new Html()
                .add("<main>")
                .add(page.body())
                .add("</main><aside id=\"fields\"><p class=\"quiet\">Click a packet to see its fields.</p><header>")
                .add(
                        "<button id=\"previous\">Previous</button><button id=\"next\">Next</button><span id=\"place\"></span>")
                .add(
                        "<button id=\"close\">Close</button></header><div id=\"packet\" aria-live=\"polite\"></div></aside>\n");
        return Page.renderWithCharts("jrxe: " + report.name(), body, ReportPage.class, "report");
    }

    private void chooseStories() {
        findings.stream()
                .limit(FULLY_DRAWN_FINDINGS)
                .flatMap(FindingCards::evidenceOf)
                .forEach(evidence::add);
        for (Finding finding : findings) {
            FindingCards.evidenceOf(finding)
                    .limit(Math.min(40, MAX_EVIDENCE_FRAMES / findings.size()))
                    .forEach(evidence::add);
        }
        List<Integer> chosen = Stream.of(
                        findings.stream().mapToInt(Finding::connection),
                        report.verdict().flows().stream().limit(MAX_ROWS).mapToInt(flow -> flow.connection()),
                        IntStream.rangeClosed(1, report.connections().size()))
                .flatMapToInt(ids -> ids)
                .filter(id -> id > 0)
                .distinct()
                .limit(MAX_CONNECTIONS)
                .boxed()
                .toList();
        boolean whole = report.roceFrames() <= WHOLE_CAPTURE_PACKETS;
        for (int id : chosen) {
            List<Loss> losses = findings.stream()
                    .filter(finding -> finding.connection() == id)
                    .flatMap(finding -> finding.losses().stream())
                    .toList();
            int opening = whole ? WHOLE_CAPTURE_PACKETS : Math.min(40, OPENING_PACKETS / chosen.size());
            stories.put(
                    id,
                    new ConnectionSection(report.connection(id), evidence, new ArrayList<>(losses), opening, drawn));
        }
    }

    private Html body() {
        Html html = new Html().add("<h1>{}</h1><p>{}</p>", report.name(), Descriptions.overview(report));
        Stream.concat(report.warnings().stream(), Stream.ofNullable(report.damage()))
                .forEach(warning -> html.add("<p class=\"caution\">{}</p>", warning));
        html.add("<h2>Verdict</h2><p>{}</p>", Descriptions.verdict(report));
        if (report.connections().size() > 1) {
            addVerdict(html);
        }
        if (!findings.isEmpty()) {
            html.add("<h2>Findings</h2>").add(FindingCards.render(findings, drawn));
        }
        addRest(html, report.findings().size() - findings.size(), "more finding");
        if (stories.size() > 1) {
            addContents(html);
        }
        stories.forEach((id, story) -> addConnection(html, id, story));
        addRest(html, report.connections().size() - stories.size(), "more connection");
        return html.add(pauses.render());
    }

    private static void addRest(Html html, int count, String what) {
        if (count > 0) {
            html.add(
                    "<p class=\"quiet\">{}: see the text or JSON report, or select with --address and --qp.</p>",
                    Words.count(count, what));
        }
    }

    private void addVerdict(Html html) {
        Verdict verdict = report.verdict();
        html.add("<p>{}</p>", String.join(" ", verdict.sentences()));
        if (verdict.flows().size() > 1) {
            addTable(html, "Flows, worst first", VerdictTables.flows(verdict, MAX_ROWS));
        }
        if (verdict.hosts().size() > 2) {
            addTable(html, "Hosts, worst first", VerdictTables.hosts(verdict, MAX_ROWS));
        }
    }

    private void addTable(Html html, String title, List<List<String>> rows) {
        html.add("<div class=\"table\" tabindex=\"0\"><table><caption>{}</caption>", title);
        List<String> heading = rows.get(0);
        html.add("<tr>");
        heading.forEach(cell -> html.add("<th>{}</th>", cell));
        for (List<String> row : rows.subList(1, rows.size())) {
            html.add("</tr><tr>");
            for (int i = 0; i < row.size(); i++) {
                addCell(html, heading.get(i), row.get(i));
            }
        }
        html.add("</tr></table></div>\n");
    }

    /** The number of a connection or a finding leads to it, if the page has it. */
    private void addCell(Html html, String column, String cell) {
        if (column.equals(VerdictTables.CONNECTION) && stories.containsKey(Integer.valueOf(cell))) {
            html.add("<td><a href=\"#connection-{}\">{}</a></td>", cell, cell);
        } else if (column.equals(VerdictTables.FINDING)
                && cell.matches("\\d+")
                && Integer.parseInt(cell) <= findings.size()) {
            html.add("<td><a href=\"#finding-{}\">{}</a></td>", cell, cell);
        } else {
            html.add("<td>{}</td>", cell);
        }
    }

    private void addContents(Html html) {
        html.add("<nav><h2>Connections</h2><ol>");
        stories.keySet().stream()
                .sorted()
                .forEach(id -> html.add(
                        "<li value=\"{}\"><a href=\"#connection-{}\">{}</a> <span class=\"quiet\">{}</span></li>",
                        id,
                        id,
                        report.connection(id).title(),
                        report.connection(id).state()));
        html.add("</ol></nav>\n");
    }

    private void addConnection(Html html, int id, ConnectionSection story) {
        ConnectionSummary connection = report.connection(id);
        html.add(
                "<section id=\"connection-{}\"><h2>Connection {}: {}</h2><p class=\"quiet\">{}</p><div class=\"directions\">",
                id,
                id,
                connection.title(),
                Descriptions.connection(connection));
        for (int side = 0; side < 2; side++) {
            html.add(
                    "<div><h3>From {}</h3><dl>",
                    connection.directions().get(side).sender());
            Descriptions.facts(connection, side)
                    .forEach((topic, text) -> html.add("<dt>{}</dt><dd>{}</dd>", topic, text));
            html.add("</dl></div>");
        }
        html.add("</div>").add(story.render()).add("</section>\n");
    }
}
