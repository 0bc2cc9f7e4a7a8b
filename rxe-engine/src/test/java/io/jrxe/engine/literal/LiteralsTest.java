package io.jrxe.engine.literal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.jrxe.wire.IpAddress;
import java.math.BigInteger;
import java.time.Duration;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LiteralsTest {
    @ParameterizedTest
    @CsvSource({
        "010,10",
        "0X1f,31",
        "0x1b,27",
        "0x10k,16384",
        "64K,65536",
        "64 kb,65536",
        "64Ki,65536",
        "1MiB,1048576",
        "2g,2147483648",
        "1T,1099511627776",
        "0x10000000000000000,18446744073709551616"
    })
    void numbersAndSizesAreWrittenAlike(String text, BigInteger value) {
        assertThat(Literals.number(text)).isEqualTo(value);
        assertThat(Literals.size(text)).isEqualTo(value);
        assertThat(Literals.number("-" + text)).isEqualTo(value.negate());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "k", "0x", "+1", "--1", "1e3", "1,000", "1.5k", "5ms", "1i", "1 ", "\u0661"})
    void refusesOtherNumbersAndSizes(String text) {
        assertRefuses(Literals::number, text);
        assertRefuses(Literals::size, text);
    }

    @Test
    void onlyASizeEndsInBAndOnlyANumberHasASign() {
        assertThat(Literals.size("12B")).isEqualTo(12);
        assertRefuses(Literals::number, "12B");
        assertRefuses(Literals::size, "-1");
    }

    @ParameterizedTest
    @CsvSource({
        "0,0,0s",
        "7.9ns,7,7ns",
        "50us,50000,50us",
        "50\u00b5s,50000,50us",
        "50\u03bcs,50000,50us",
        "0.64MS,640000,640us",
        "3 ms,3000000,3ms",
        ".5s,500000000,500ms",
        "99999999999s,9223372036854775807,9223372036854775807ns"
    })
    void readsAndWritesTimes(String text, long nanos, String written) {
        assertThat(Literals.time(text)).hasNanos(nanos).isEqualTo(Literals.seconds(text));
        assertThat(Literals.format(Duration.ofNanos(nanos))).isEqualTo(written);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "s", "-3ms", "1m", "1.s", "0,5s", "1e3s"})
    void refusesOtherTimes(String text) {
        assertRefuses(Literals::time, text);
        assertRefuses(Literals::seconds, text);
    }

    @Test
    void aBareNumberIsSecondsOnlyWhereThatIsKnown() {
        assertThat(Literals.seconds("0.5")).hasMillis(500);
        assertRefuses(Literals::time, "0.5");
    }

    @ParameterizedTest
    @CsvSource({
        "192.0.2.1,192.0.2.1",
        "[192.0.2.1],192.0.2.1",
        "192.0.2.09,192.0.2.9",
        "::ffff:1.2.3.4,1.2.3.4",
        "FD00:0::2,fd00::2",
        "[::1],::1"
    })
    void readsAddresses(String text, String address) {
        assertThat(IpAddress.of(Literals.address(text))).hasToString(address);
        assertThat(Literals.host(text)).isEqualTo(Literals.address(text));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[]", "localhost", "1.2.3", "1.2.3.4.", "1.2.3.256", "a:b", "[::1"})
    void refusesOtherAddresses(String text) {
        assertRefuses(Literals::address, text);
    }

    @Test
    void aHostMayHaveANameButNotAnEmptyOne() {
        assertThat(Literals.host("localhost").isLoopbackAddress()).isTrue();
        assertRefuses(Literals::host, "");
    }

    private static void assertRefuses(Function<String, ?> literal, String text) {
        assertThatExceptionOfType(Literals.MalformedException.class).isThrownBy(() -> literal.apply(text));
    }
}
