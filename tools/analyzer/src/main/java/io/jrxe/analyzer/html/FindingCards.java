package io.jrxe.analyzer.html;

import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.finding.Loss;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.output.Annotation;
import io.jrxe.analyzer.output.Descriptions;
import io.jrxe.text.Words;
import io.jrxe.text.html.Html;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The page's findings, each with links to its packets, and with its symptoms folded beneath it. */
final class FindingCards {
    private final List<Finding> findings;
    private final Set<String> drawn;
    private final Html html = new Html();

    private FindingCards(List<Finding> findings, Set<String> drawn) {
        this.findings = findings;
        this.drawn = drawn;
    }

    /** Only a frame whose arrow is among those drawn becomes a link. */
    static Html render(List<Finding> findings, Set<String> drawn) {
        FindingCards cards = new FindingCards(findings, drawn);
        cards.beneath(0).forEach(cards::card);
        return cards.html;
    }

    /** Frames of the other end's capture are negative. */
    static Stream<Long> evidenceOf(Finding finding) {
        Stream<Long> firstLoss = finding.losses().stream().limit(1).map(Loss::frame);
        return Stream.of(
                        firstLoss,
                        finding.frames().stream(),
                        finding.otherEndFrames().stream().map(frame -> -frame))
                .flatMap(each -> each)
                .distinct();
    }

    /** An error is never folded away. */
    private List<Integer> beneath(int cause) {
        return IntStream.rangeClosed(1, findings.size())
                .filter(id -> cause
                        == (findings.get(id - 1).severity() == Severity.ERROR
                                ? 0
                                : findings.get(id - 1).cause()))
                .boxed()
                .toList();
    }

    private void card(int id) {
        Finding finding = findings.get(id - 1);
        List<String> arrows = evidenceOf(finding)
                .map(ConnectionSection::arrowId)
                .filter(drawn::contains)
                .toList();
        html.add(
                        "<article id=\"finding-{}\" class=\"finding {}\" data-arrows=\"{}\">",
                        id,
                        finding.severity(),
                        String.join(" ", arrows))
                .add("<h3><span class=\"badge\">{}</span> ", finding.severity());
        if (arrows.isEmpty()) {
            html.add("{}. {}", id, finding.code());
        } else {
            html.add("<a href=\"#{}\">{}. {}</a>", arrows.get(0), id, finding.code());
        }
        html.add(" <span class=\"quiet\">{}</span></h3><p>{}</p>", Descriptions.place(finding), finding.summary())
                .add("<dl><dt>Effect</dt><dd>{}</dd><dt>Advice</dt><dd>{}</dd>", finding.effect(), finding.advice());
        frames("Frames", finding.frames(), 1);
        frames("Other end", finding.otherEndFrames(), -1);
        String filter = Annotation.displayFilter(finding);
        if (filter != null) {
            html.add("<dt>Wireshark</dt><dd><code>{}</code></dd>", filter);
        }
        html.add("</dl>");
        List<Integer> symptoms = beneath(id);
        if (!symptoms.isEmpty()) {
            html.add("<details><summary>It accounts for {}</summary>", Words.count(symptoms.size(), "more finding"));
            symptoms.forEach(this::card);
            html.add("</details>");
        }
        html.add("</article>\n");
    }

    private void frames(String label, List<Long> frames, int sign) {
        if (frames.isEmpty()) {
            return;
        }
        html.add("<dt>{}</dt><dd class=\"frames\">", label);
        for (int i = 0; i < frames.size(); i++) {
            String arrow = ConnectionSection.arrowId(sign * frames.get(i));
            html.add(i == 0 ? "" : ", ");
            if (drawn.contains(arrow)) {
                html.add("<a href=\"#{}\">{}</a>", arrow, frames.get(i));
            } else {
                html.add("{}", frames.get(i));
            }
        }
        html.add("</dd>");
    }
}
