package io.jrxe.analyzer.html;

import io.jrxe.analyzer.Analysis;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.finding.Findings;
import io.jrxe.analyzer.finding.Loss;
import io.jrxe.analyzer.output.Descriptions;
import io.jrxe.analyzer.summary.ConnectionSummary;
import io.jrxe.analyzer.summary.DirectionSummary;
import io.jrxe.analyzer.summary.Report;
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
    private static final int MAX_EVIDENCE_FRAMES = 300;
    private static final int OPENING_PACKETS = 1_000;

    private final Report report;
    private final List<Finding> findings;
    private final Map<Integer, ConnectionSection> stories = new LinkedHashMap<>();
    private final Set<String> drawn = new HashSet<>();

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
        analysis.run((packet, direction, resend, outstanding) -> {
            Findings.Place place = places.get(direction);
            ConnectionSection story = place == null ? null : page.stories.get(place.connection());
            if (place != null && story != null) {
                story.accept(packet, place.direction(), resend, outstanding);
            }
        });
        Html body = new Html()
                .add("<main>")
                .add(page.body())
                .add(
                        "</main><aside id=\"fields\" aria-live=\"polite\"><p class=\"quiet\">Click a packet to see its fields.</p></aside>\n");
        return Page.render("jrxe: " + report.name(), body, ReportPage.class, "report");
    }

    private void chooseStories() {
        Set<Long> evidence = new HashSet<>();
        for (Finding finding : findings) {
            evidenceOf(finding)
                    .limit(Math.min(40, MAX_EVIDENCE_FRAMES / findings.size()))
                    .forEach(evidence::add);
        }
        List<Integer> chosen = IntStream.concat(
                        findings.stream().mapToInt(Finding::connection),
                        IntStream.rangeClosed(1, report.connections().size()))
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

    private static Stream<Long> evidenceOf(Finding finding) {
        Stream<Long> firstLoss = finding.losses().stream().limit(1).map(Loss::frame);
        return Stream.of(
                        firstLoss,
                        finding.frames().stream(),
                        finding.otherEndFrames().stream().map(frame -> -frame))
                .flatMap(each -> each)
                .distinct();
    }

    private Html body() {
        Html html = new Html().add("<h1>{}</h1><p>{}</p>", report.name(), Descriptions.overview(report));
        Stream.concat(report.warnings().stream(), Stream.ofNullable(report.damage()))
                .forEach(warning -> html.add("<p class=\"caution\">{}</p>", warning));
        html.add("<h2>Findings</h2><p>{}</p>", Descriptions.verdict(report));
        for (int i = 0; i < findings.size(); i++) {
            addFinding(html, i + 1, findings.get(i));
        }
        addRest(html, report.findings().size() - findings.size(), "more finding");
        stories.forEach((id, story) -> addConnection(html, id, story));
        addRest(html, report.connections().size() - stories.size(), "more connection");
        return html;
    }

    private static void addRest(Html html, int count, String what) {
        if (count > 0) {
            html.add(
                    "<p class=\"quiet\">{}: see the text or JSON report, or select with --address and --qp.</p>",
                    Words.count(count, what));
        }
    }

    private void addFinding(Html html, int id, Finding finding) {
        List<String> arrows = evidenceOf(finding)
                .map(ConnectionSection::arrowId)
                .filter(drawn::contains)
                .toList();
        if (arrows.isEmpty()) {
            html.add("<div class=\"finding {}\">", finding.severity());
        } else {
            html.add(
                    "<a class=\"finding {}\" href=\"#{}\" data-arrows=\"{}\">",
                    finding.severity(),
                    arrows.get(0),
                    String.join(" ", arrows));
        }
        html.add(
                        "<h3><span class=\"badge\">{}</span> {}. {} <span class=\"quiet\">{}</span></h3>",
                        finding.severity(),
                        id,
                        finding.code(),
                        Descriptions.place(finding))
                .add(
                        "<p>{}</p><dl><dt>Effect</dt><dd>{}</dd><dt>Advice</dt><dd>{}</dd>",
                        finding.summary(),
                        finding.effect(),
                        finding.advice())
                .add("<dt>Frames</dt><dd class=\"frames\">{}</dd></dl>", Descriptions.frames(finding))
                .add(arrows.isEmpty() ? "</div>\n" : "</a>\n");
    }

    private void addConnection(Html html, int id, ConnectionSection story) {
        ConnectionSummary connection = report.connection(id);
        html.add(
                "<section><h2>Connection {}: {}</h2><p class=\"quiet\">{}</p><div class=\"directions\">",
                id,
                connection.title(),
                Descriptions.connection(connection));
        for (DirectionSummary direction : connection.directions()) {
            html.add("<div><h3>From {}</h3><dl>", direction.sender());
            Descriptions.facts(direction).forEach((topic, text) -> html.add("<dt>{}</dt><dd>{}</dd>", topic, text));
            html.add("</dl></div>");
        }
        html.add("</div>").add(story.render()).add("</section>\n");
    }
}
