package io.jrxe.learn;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.learn.course.Course;
import io.jrxe.learn.course.NarratedRun;
import io.jrxe.script.Script;
import io.jrxe.script.recording.Recording;
import io.jrxe.script.syntax.Form;
import io.jrxe.script.syntax.Statement;
import io.jrxe.script.syntax.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every lesson and answer holds, and stops holding when any one thing that it checks is made wrong. */
class ExpectationsTest {
    static Stream<Named<Script>> scripts() {
        return Course.lessons().stream()
                .flatMap(lesson -> Stream.of(lesson.script(), lesson.answer()))
                .map(script -> Named.of(script.source(), script));
    }

    @ParameterizedTest
    @MethodSource("scripts")
    void holds(Script script) {
        Recording run = NarratedRun.of(script).recording();

        assertThat(run.report(40)).isEmpty();
        assertThat(run.checks()).hasSizeGreaterThanOrEqualTo(3);
    }

    @ParameterizedTest
    @MethodSource("scripts")
    void everyExpectationCanFail(Script script) {
        for (Statement statement : script.program().statements()) {
            if (statement.form().isExpectation() || statement.has("refused")) {
                List<String> mutants = mutants(statement);
                assertThat(mutants).as(statement.text()).isNotEmpty();
                mutants.forEach(mutant -> assertFailsAtItsEnd(script, statement, mutant));
            }
        }
    }

    private static void assertFailsAtItsEnd(Script script, Statement statement, String mutant) {
        List<String> lines = new ArrayList<>(script.text().lines().toList());
        lines.set(statement.line() - 1, mutant);
        Recording run = Script.parse(script.source(), String.join("\n", lines)).run();

        assertThat(run.failure().map(check -> check.statement().line()))
                .as("%s%n%s", mutant, run.report(10))
                .contains(statement.line() - 1 + (int) mutant.lines().count());
    }

    /** A line that expects nothing gets something to see. Any other gets each of its values made wrong. */
    private static List<String> mutants(Statement line) {
        String afresh = "modify QP RESET\nmodify QP INIT\nmodify QP RTR\nmodify QP RTS\n";
        String provocation = switch (line.form()) {
            case EXPECT_SILENCE -> afresh + "post QP SEND\n";
            case EXPECT_NO_COMPLETION -> afresh + "post QP SEND\nmodify QP ERR\n";
            case EXPECT_NO_EVENT -> afresh + "fault QP qp-error\n";
            default -> "";
        };
        if (!provocation.isEmpty()) {
            return List.of(provocation.replace("QP", line.subject()) + line.text());
        }
        return line.values().values().stream()
                .filter(value -> value.field().checked() || value.field().name().equals("after"))
                .map(value -> mutant(line, value))
                .toList();
    }

    private static String mutant(Statement line, Value value) {
        String name = value.field().name();
        if (line.form() == Form.EXPECT_PACKET && name.equals("packet")) {
            return line.subject() + " > " + line.word("to") + " CM_MRA";
        }
        String wrong = switch (name) {
            case "operation" -> value.word().equals("FLUSH") ? "SEND" : "FLUSH";
            case "status" -> "BAD_RESP_ERR";
            case "state" -> "SQE";
            case "event" -> "CQ_ERR";
            default -> "";
        };
        if (!wrong.isEmpty()) {
            return line.text().replaceFirst(" " + value.token().text() + "\\b", " " + wrong);
        }
        return line.text()
                .replaceFirst(
                        " " + Pattern.quote(name) + "(=(\"[^\"]*\"|\\S+))?(?= |$)", " " + name + "=" + wrong(value));
    }

    private static String wrong(Value value) {
        return switch (value.field().name()) {
            case "data" -> "\"?\"";
            case "psns", "busy" -> "77";
            case "holds" -> "FLUSH";
            case "refused" -> "ENOMEM";
            case "after" -> "50s";
            default -> {
                String base = value.term().base();
                yield (base.isEmpty() || base.equals(Value.Term.FIRST_PSN) ? base : base + "+") + (value.number() ^ 1);
            }
        };
    }
}
