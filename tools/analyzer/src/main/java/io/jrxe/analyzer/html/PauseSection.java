package io.jrxe.analyzer.html;

import io.jrxe.analyzer.decode.Pause;
import io.jrxe.text.html.Html;
import io.jrxe.text.html.HtmlLadder;
import io.jrxe.wire.ladder.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The pause frames that findings name. They belong to a link, and so have no place in a connection's ladder. */
final class PauseSection {
    private final List<Row> rows = new ArrayList<>();
    private final Set<String> drawn;

    PauseSection(Set<String> drawn) {
        this.drawn = drawn;
    }

    void add(Pause pause) {
        String id = ConnectionSection.arrowId(pause.frame());
        drawn.add(id);
        rows.add(new Row.Arrow(
                id,
                0,
                1,
                pause.name() + " from " + pause.source(),
                ConnectionSection.margin(pause),
                pause.stops() ? "stop" : "go on",
                Row.Style.CONTROL,
                false,
                FieldSheet.of(pause)));
    }

    Html render() {
        return rows.isEmpty()
                ? new Html()
                : new Html()
                        .add("<section><h2>Pause frames in the findings</h2>")
                        .add(HtmlLadder.render(List.of("Full port", "Its neighbour"), rows))
                        .add("</section>\n");
    }
}
