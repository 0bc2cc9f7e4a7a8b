package io.jrxe.text.html;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.wire.ladder.Row;
import java.util.List;
import org.junit.jupiter.api.Test;

class HtmlLadderTest {
    private static String draw(Row row) {
        return HtmlLadder.render(List.of("a", "b", "<c>", "d"), List.of(row)).toString();
    }

    private static Row.Arrow arrow(int from, int to) {
        return new Row.Arrow("id", from, to, "SEND", "", Row.Style.REQUEST, false);
    }

    private static Row note(int host) {
        return new Row.Note(host, "done", "", Row.Tone.RESULT);
    }

    @Test
    void everyHostHeadsTheLadderAsText() {
        assertThat(draw(arrow(2, 0)))
                .contains("--lanes:3", "<span>a</span><span>b</span><span>&lt;c&gt;</span><span>d</span>")
                .doesNotContain("<c>");
    }

    @Test
    void anArrowLeavesTheLanesBeyondItsEndsFree() {
        assertThat(draw(arrow(0, 1))).contains("rightward", "--before:0;--after:2", "from a to b: ");
        assertThat(draw(arrow(3, 1).asLost()))
                .contains("leftward lost", "--before:1;--after:0", "lost on its way from d to b: ");
        assertThat(draw(arrow(0, 3))).doesNotContain("--before");
    }

    @Test
    void aNoteStandsAtItsHost() {
        assertThat(draw(note(1))).contains("result left", "--before:1;--after:1", "at b: ");
        assertThat(draw(note(3))).contains("result right", "--before:2;--after:0", "at d: ");
    }
}
