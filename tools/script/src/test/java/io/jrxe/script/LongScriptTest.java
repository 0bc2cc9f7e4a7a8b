package io.jrxe.script;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.script.syntax.ParsedScript;
import io.jrxe.script.syntax.Statement;
import io.jrxe.verbs.QpType;
import java.util.AbstractList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each line is checked against the declarations. If that read the whole script, a long one would take many minutes. */
class LongScriptTest {
    @Test
    void findingADeclarationReadsNoFurtherThanTheFirstAction() {
        String text = "node a\nnode b type=UC\n" + "skip\n".repeat(100);
        List<Statement> statements = Script.parse("long", text).program().statements();
        List<Statement> guarded = new AbstractList<>() {
            @Override
            public Statement get(int index) {
                assertThat(index).isLessThanOrEqualTo(2);
                return statements.get(index);
            }

            @Override
            public int size() {
                return statements.size();
            }
        };

        assertThat(new ParsedScript("", List.of(), guarded, List.of()).typeOf("a"))
                .isEqualTo(QpType.UC);
    }
}
