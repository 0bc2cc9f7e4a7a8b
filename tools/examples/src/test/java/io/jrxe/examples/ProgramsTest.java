package io.jrxe.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("it replaces standard output")
class ProgramsTest {
    @Test
    void eachProgramPrintsItsResult() {
        assertThat(outputOf(Hello::main)).isEqualTo("hello");
        assertThat(outputOf(ConnectByHand::main)).isEqualTo("the counter went from 40 to 42");
        assertThat(outputOf(ConnectByAddress::main)).isEqualTo("hello");
        assertThat(outputOf(OverUdp::main)).isEqualTo("hello over UDP");
    }

    private static String outputOf(Consumer<String[]> program) {
        PrintStream original = System.out;
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        System.setOut(new PrintStream(output, true, StandardCharsets.UTF_8));
        try {
            program.accept(new String[0]);
        } finally {
            System.setOut(original);
        }
        return output.toString(StandardCharsets.UTF_8).strip();
    }
}
