package io.jrxe.wire.ladder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TextLadderTest {
    private final TextLadder ladder = new TextLadder(List.of("a", "b", "c", "d"), 5, 1, 20, TextLadderTest::chop);

    private static List<String> chop(String text, int width) {
        List<String> lines = new ArrayList<>();
        for (int start = 0; start < text.length(); start += width) {
            lines.add(text.substring(start, Math.min(text.length(), start + width)));
        }
        return lines;
    }

    private static Row.Arrow arrow(int from, int to, String label) {
        return new Row.Arrow("", from, to, label, "1.5", Row.Style.REQUEST, false);
    }

    private static Row note(int host, String text) {
        return new Row.Note(host, text, "2", Row.Tone.INNER);
    }

    private String draw(Row... rows) {
        return Stream.of(rows)
                .flatMap(row -> ladder.lines(row).stream())
                .collect(Collectors.joining("\n", ladder.heading("time") + "\n", "\n"));
    }

    @Test
    void anArrowJoinsItsTwoHostsAndPassesOverThoseBetween() {
        assertThat(draw(
                        arrow(0, 1, "SEND"),
                        arrow(2, 1, "ACK"),
                        arrow(1, 3, "READ"),
                        arrow(3, 0, "NAK").asLost()))
                .isEqualTo("""
                         time a                    b                    c                    d
                          1.5 |-- SEND ----------->|                    |                    |
                          1.5 |                    |<------------ ACK --|                    |
                          1.5 |                    |-- READ -------------------------------->|
                          1.5 | lost X------------------------------------------------ NAK --|
                        """);
    }

    @Test
    void aNoteStandsAtItsHostAndARemarkAcrossAll() {
        assertThat(draw(note(0, "first"), note(2, "third"), note(3, "last"), new Row.Remark("1 ms later")))
                .isEqualTo("""
                         time a                    b                    c                    d
                            2 | first              |                    |                    |
                            2 |                    |                    | third              |
                            2 |                    |                    |               last |
                              :                    :     1 ms later     :                    :
                        """);
    }

    @Test
    void whatDoesNotFitGoesOnBelowAtItsOwnHost() {
        assertThat(draw(arrow(1, 0, "WRITE_FIRST of 1024 B"), note(3, "abcdefghijklmnopqrst")))
                .isEqualTo("""
                         time a                    b                    c                    d
                          1.5 |<- WRITE_FIRST of --|                    |                    |
                              |                    |  1024 B            |                    |
                            2 |                    |                    |  abcdefghijklmnopq |
                              |                    |                    |                rst |
                        """);
    }

    @Test
    void anArrowNeedsTwoHosts() {
        assertThatIllegalArgumentException().isThrownBy(() -> arrow(1, 1, "SEND"));
    }
}
