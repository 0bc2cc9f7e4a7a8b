package io.jrxe.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.script.recording.Check;
import io.jrxe.script.recording.Recording;
import io.jrxe.script.run.RunOptions;
import io.jrxe.script.syntax.Bounds;
import io.jrxe.script.syntax.SyntaxException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mistakes are named at their place, and the way a file was typed or saved changes nothing. */
class SyntaxTest {
    private static final String SAMPLE = """
            title Café
            node a mtu=256
            node b recv=1

            # Narration.
            post a SEND length=300 data="é # >"
            a > b SEND_FIRST psn=0
            expect completion b RECV length=300 data="é # >"
            """;

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            psot b RECV ~ 3:1: 'psot' is not a statement; did you mean 'post'?
            b post RECV ~ 3:1: a statement starts with its keyword, and a packet with 'b > RECEIVER'
            expect silnce b ~ 3:8: 'silnce' is not known after 'expect'; did you mean 'silence'?
            expect no ~ 3:11: 'expect no' needs one of completion, event
            post c RECV ~ 3:6: 'c' is not a QP of a node or an SRQ; there is b
            post b ~ 3:8: the operation is missing
            post b WRTIE ~ 3:8: 'WRTIE' is not a known operation; did you mean 'WRITE'?
            post b SEND lenght=5 ~ 3:13: 'lenght' is not a field of SEND; did you mean 'length'?
            post b SEND length = 5 ~ 3:13: length needs a value: write length=VALUE, without spaces
            post b SEND length= 5 ~ 3:20: length= needs a value, with no space before it
            post b SEND length=1,000 ~ 3:20: '1,000' is not a size such as 4096, 0x1000, 64k or 1MiB
            post b SEND length=-1 ~ 3:20: '-1' is not a size
            post b SEND id=-1 ~ 3:16: id '-1' is outside 0..
            post b SEND id=12b ~ 3:16: '12b' is not a whole number such as 12, 0x1f or 4k
            post b SEND length=1 length=2 ~ 3:22: length is given twice
            post b SEND data=hello ~ 3:18: 'hello' is not data
            post b SEND data="hello ~ 3:18: this quote is never closed
            post b SEND count=0 ~ 3:19: count is at least 1
            post b BIND ~ 3:1: this statement needs window=
            a > b SEND_ONYL psn=0 ~ 3:7: 'SEND_ONYL' is not a packet; did you mean 'SEND_ONLY'?
            a > b SEND_ONLY ~ 3:1: this statement needs psn=
            a > b SEND_ONLY psn=0x1000000 ~ 3:21: psn '0x1000000' is outside 0..16777215
            a > b SEND_ONLY psn=0..1 ~ 3:21: psn takes one value here
            a > b SEND_ONLY psn=0 length=5 ~ 3:23: SEND_ONLY has no RETH, and so no length; did you mean 'payload'?
            a > b SEND_ONLY psn=0 qkey=5 ~ 3:28: RC_SEND_ONLY has no qkey
            a > b SEND_LAST psn=0 ~ 3:1: this statement needs payload= or data=
            a > b READ_RESPONSE_ONLY psn=0 ~ 3:1: this statement needs payload= or data=
            a > b WRITE_FIRST psn=0 ~ 3:1: this statement needs length=
            a > b WRITE_ONLY psn=0 length=3g ~ 3:1: a packet holds at most 8192 bytes
            a > b SEND_ONLY psn=0 payload=1 data="ab" ~ 3:38: this data has 2 B, which is more than payload=1
            post b SEND length=1 data="ab" ~ 3:27: this data has 2 B, which is more than length=1
            store b length=1 data="ab" ~ 3:23: this data has 2 B
            a > b ACK psn=0 syndrome=0x60 ~ 3:26: this syndrome is not that of ACK
            a > b ACK psn=0 timer=1 ~ 3:23: only RNR_NAK has a timer
            b > a RNR_NAK credit_code=1 ~ 3:27: a NAK has no credits
            b > b ACK ~ 3:5: a packet goes from one side to the other
            b > a ACK msn=2..1 ~ 3:15: the range '2..1' ends before it starts
            wait 5 ~ 3:6: '5' is not a time with a unit
            wait 9999s ~ 3:6: '9999s' is longer than a run may be
            fault b dorp ~ 3:9:
            expect qp b ~ 3:1: this checks nothing
            expect qp b RTSS ~ 3:13: 'RTSS' is not a known state; did you mean 'RTS'?
            node b ~ 3:6: 'b' is already declared
            node c ~ 1:1: with more than two sides, to= must connect the QP 'a' to another
            node c to=b; node d to=b ~ 4:11: 'b' is already connected to 'c'; declare another QP, as in 'qp b2 on=b'
            peer c to=a ~ 3:11: a connection needs a node at one end
            qp b2 on=b to=b ~ 3:15: a connection goes from one side to another
            switch s; switch t ~ 1:1: with more than one switch, this statement needs switch=
            switch s buffer=1k ~ 3:1: a switch's buffer must be 8192 bytes to 1 GiB
            switch s xoff=1k ~ 3:1: xoff= and headroom= go with pfc
            switch s ecn_min=2k ecn_max=1k ~ 3:1: ECN's min of 2048 is above its max of 1024
            switch s; link s s ~ 4:1: a link cannot join 's' to itself
            switch s; link s b ~ 4:8: 'b' is not a switch
            switch s; fail a b ~ 4:8: no cable joins 'a' and 'b'
            switch s; expect port s b ~ 4:1: this checks nothing
            switch s; storm b ~ 4:1: 's' has no pfc
            fail b ~ 3:1: this needs a network
            fault b drop peer=c ~ 3:9: 'c' is not a node or a switch
            qp b2 on=b ~ 3:1: QPs are paired in the order of their declarations
            region r ~ 3:1: this statement needs on=
            skip; region r on=b ~ 4:1: declarations come before all other statements
            listen b ~ 3:1: the connection manager needs two nodes
            """)
    void aMistakeIsNamedAtItsPlace(String lines, String message) {
        assertThatThrownBy(() -> Script.parse("x", "peer a\nnode b\n" + lines.replace("; ", "\n")))
                .isInstanceOf(SyntaxException.class)
                .hasMessageStartingWith("x:" + message);
    }

    @Test
    void aTitleIsItsWholeLine() {
        assertThat(Script.parse("x", "title Bug #42: a 5\" cable\nnode a\nnode b")
                        .program()
                        .title())
                .isEqualTo("Bug #42: a 5\" cable");
    }

    @Test
    void aMessageCannotSteerTheTerminal() {
        assertThatThrownBy(() -> Script.parse("x", "\033[2J")).hasMessageContaining("\\u001b[2J");
    }

    @Test
    void whatIsNoScriptIsRefused() {
        assertThatThrownBy(() -> Script.parse("x", "")).hasMessageStartingWith("x: a script declares two nodes");
        assertThatThrownBy(() -> Script.parse("x", "node a\0")).hasMessage("x: this is not text");
        assertThatThrownBy(() -> Script.parse("x", "#".repeat(Bounds.TEXT_BYTES + 1)))
                .hasMessageContaining("at most 1 MiB");
        assertThatThrownBy(() -> read(SAMPLE, StandardCharsets.ISO_8859_1))
                .hasMessageStartingWith("x:6:30: this character is not UTF-8");
    }

    @Test
    void theWayOfSavingChangesNothing() throws IOException {
        Recording plain = read(SAMPLE, StandardCharsets.UTF_8);
        assertThat(plain.count(Check.Outcome.MET)).isEqualTo(2);
        for (Recording variant : List.of(
                read(SAMPLE.replace("\n", "\r\n"), StandardCharsets.UTF_8),
                read(SAMPLE.replace("\n", "\r"), StandardCharsets.UTF_8),
                read("\ufeff" + SAMPLE, StandardCharsets.UTF_8),
                read("\ufeff" + SAMPLE, StandardCharsets.UTF_16LE),
                read(SAMPLE, StandardCharsets.UTF_16),
                read(SAMPLE.strip(), StandardCharsets.UTF_8),
                read(
                        SAMPLE.replace("\n", " \t\n\t").replace("a ", "a\t").replace("b ", "b\u00a0"),
                        StandardCharsets.UTF_8),
                read(
                        SAMPLE.replace("a > b SEND_FIRST psn", "A->B rc_send_first PSN")
                                .replace("node a mtu", "NODE A Path-MTU"),
                        StandardCharsets.UTF_8))) {
            assertThat(variant.report(9)).isEmpty();
            assertThat(variant.ladder(9)).isEqualTo(plain.ladder(9));
            assertThat(variant.program().title()).isEqualTo("Café");
            assertThat(variant.program().statements().get(2).narration()).containsExactly("Narration.");
        }
    }

    /** Words and lines of the shipped scripts are shuffled into each other. Whatever results is refused, fails or passes. */
    @Test
    void noEditCrashes() {
        List<Script> suite = Conformance.suite();
        List<String> lines = suite.stream()
                .flatMap(script -> script.text().lines())
                .filter(line -> !line.matches("(#|title).*|"))
                .distinct()
                .toList();
        List<String> words = lines.stream()
                .flatMap(line -> Arrays.stream(line.split(" ")))
                .distinct()
                .toList();
        List<String> values = List.of(
                "0",
                "1",
                "255",
                "0xffffff",
                "0xffffffff",
                "0xffffffffffffffff",
                "16M",
                "b-1",
                "a",
                "-1",
                "",
                "|",
                "none");
        Random random = new Random(Long.getLong("jrxe.seed", 1));
        int ran = 0;
        for (int i = 0; i < Integer.getInteger("jrxe.depth", 1) * 3000; i++) {
            List<String> text =
                    new ArrayList<>(pick(suite, random).text().lines().toList());
            int at = 1 + random.nextInt(text.size() - 1);
            switch (random.nextInt(4)) {
                case 0 -> text.add(at, pick(lines, random));
                case 1 -> text.set(at, text.get(at) + " " + pick(words, random));
                case 2 -> text.set(at, text.get(at).replaceFirst("=[^ ]+( \\w+)?$", "=" + pick(values, random)));
                default -> text.remove(at);
            }
            try {
                Script.parse("x", String.join("\n", text))
                        .run(RunOptions.defaults().keepGoing().maxSteps(300))
                        .report(9);
                ran++;
            } catch (SyntaxException refused) {
                assertThat(refused.problem()).isNotBlank();
            } catch (RuntimeException e) {
                throw new AssertionError(String.join("\n", text), e);
            }
        }
        assertThat(ran).isGreaterThan(1000);
    }

    private static <T> T pick(List<T> items, Random random) {
        return items.get(random.nextInt(items.size()));
    }

    private static Recording read(String text, Charset charset) throws IOException {
        return Script.read("x", new ByteArrayInputStream(text.getBytes(charset)))
                .run();
    }
}
