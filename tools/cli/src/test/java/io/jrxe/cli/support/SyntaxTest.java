package io.jrxe.cli.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

class SyntaxTest {
    @ParameterizedTest
    @CsvSource({"010,10", "0x1F,31", "0X1f,31", "-1,-1", "0xffffffffffffffff,-1", "18446744073709551615,-1"})
    void readsNumbers(String text, long value) {
        assertThat(Syntax.number(text)).isEqualTo(value);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "0x", "1e3", "1,000", "1b", "0x10000000000000000", "-9223372036854775809"})
    void refusesOtherNumbers(String text) {
        assertThatThrownBy(() -> Syntax.number(text)).hasMessageContaining("'" + text + "'");
    }

    @ParameterizedTest
    @CsvSource({"64B,64", "0x10k,16384", "1T,1099511627776"})
    void readsSizes(String text, long bytes) {
        assertThat(Syntax.size(text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "k", "-1", "1.5k", "1P", "9999999999999G"})
    void refusesOtherSizes(String text) {
        assertThatThrownBy(() -> Syntax.size(text)).hasMessageContaining("'" + text + "'");
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.2,127.0.0.2:4791",
        "127.0.0.1:0x10,127.0.0.1:16",
        "::1,[::1]:4791",
        "[::1],[::1]:4791",
        "[FD00::2]:5,[fd00::2]:5",
        "fd00::2:5,[fd00::2:5]:4791",
        "::ffff:127.0.0.1,127.0.0.1:4791"
    })
    void readsAddresses(String text, String address) {
        assertThat(Syntax.describe(Syntax.deviceAddress(text))).isEqualTo(address);
    }

    @ParameterizedTest
    @CsvSource({"1.5,1.5", "-2,-2", "1e-3,0.001", "20ms,0.02", "7US,0.000007"})
    void readsPlacesInACapture(String text, BigDecimal seconds) {
        CommandSpec command = CommandSpec.create()
                .addOption(OptionSpec.builder("--from").type(BigDecimal.class).build());
        BigDecimal read = Syntax.register(new CommandLine(command))
                .parseArgs("--from=" + text)
                .matchedOptionValue("--from", BigDecimal.ZERO);
        assertThat(read).isEqualByComparingTo(seconds);
    }

    @Test
    void jsonKeepsTypesAndEscapesText() {
        JsonLine line = new JsonLine()
                .put("text", "a\"\n")
                .put("real", 0.000012345678)
                .hex("wide", -1)
                .put("inner", new JsonLine().put("yes", true));
        assertThat(line)
                .hasToString(
                        "{\"text\":\"a\\\"\\n\",\"real\":0.0000123457,\"wide\":\"0xffffffffffffffff\",\"inner\":{\"yes\":true}}");
    }
}
