package io.jrxe.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.cli.Invocation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class LabFlagsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --hosts 0                   | --hosts 0 is outside 1..1024
            --nics 17                   | --nics 17 is outside 1..16
            --hosts 1024 --nics 5       | at most 1024 and 4096
            --hosts 2 --lab lab.yaml    | leave out --hosts
            --hosts 2 --bind 127.0.0.2  | --bind cannot be used in a lab
            --lab missing.yaml          | cannot read missing.yaml
            --lab pom.xml               | pom.xml:
            --hosts 2 --port h1         | --port needs --pcap
            --snaplen 100               | --snaplen needs --lab or --hosts
            """)
    void badUsageGetsOneLine(String options, String cause) {
        assertThat(Invocation.of("run " + options + " -- true").exits(2).err())
                .hasLineCount(1)
                .contains(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            run --hosts 2 | there is no host 'h9'
            run           | only scripts, labs and Java code have names
            demo          | only scripts, labs and Java code have names
            """)
    void aRuleMayNameOnlyWhatALabHas(String command, String cause) {
        String program = command.startsWith("run") ? "true" : "--json";

        assertThat(Invocation.of(command, "--fault", "drop peer=h9", program)
                        .exits(2)
                        .err())
                .hasLineCount(1)
                .contains(cause);
    }

    @Test
    void outsideARunOnSaysWhereItWorks() {
        assertThat(Invocation.of("on h2 ls -l").exits(2).err()).hasLineCount(1).contains("only inside a run");
    }
}
