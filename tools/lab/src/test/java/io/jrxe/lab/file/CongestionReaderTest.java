package io.jrxe.lab.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.lab.simulation.Results;
import io.jrxe.lab.simulation.Simulation;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CongestionReaderTest {
    private static final String LAB = """
            switches: {s1: {pfc: true, ecn: {min: 5k, max: 20k}}}
            hosts: {h: {count: 3, nics: [{to: s1, gbit: 4, congestion: %s}]}}
            flows: [{from: h1, to: h3}, {from: h2, to: h3}, {from: h3, to: h1}, {from: h2, to: h1}]
            """;

    private static Results run(String congestion) {
        return Simulation.run(LabFile.parse(LAB.formatted(congestion)), 0, Duration.ofMillis(5), Duration.ZERO);
    }

    @Test
    void theDefaultsCanBeSpeltOut() {
        assertThat(run("{dcqcn: {gain: 1/256, initial-alpha: 1, alpha-timer: 55us, increase-timer: 55us,"
                        + " byte-counter: 10000000, fast-recovery-steps: 5, additive-mbit: 40, hyper-mbit: 400,"
                        + " min-mbit: 1, cnp-interval: 50us, cnp-dscp: 48}}"))
                .isEqualTo(run("DCQCN"))
                .isEqualTo(run("{dcqcn: {}}"))
                .isNotEqualTo(run("none"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "gain: 0.25",
                "initial-alpha: 50%",
                "alpha-timer: 5us",
                "increase-timer: 300us",
                "byte-counter: 8k",
                "fast-recovery-steps: 1",
                "additive-mbit: 5",
                "min-mbit: 1900",
                "cnp-interval: 4us",
                "cnp-dscp: 0"
            })
    void aParameterChangesTheRun(String parameter) {
        assertThat(run("{dcqcn: {" + parameter + "}}")).isNotEqualTo(run("dcqcn"));
    }

    @Test
    void hyperIncreaseDoesOnceTheByteCounterIsShort() {
        assertThat(run("{dcqcn: {byte-counter: 8k, hyper-mbit: 50}}")).isNotEqualTo(run("{dcqcn: {byte-counter: 8k}}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            dcqnc                         | there is no congestion 'dcqnc'
            {gain: 0.5}                   | congestion has no key 'gain'
            {}                            | congestion needs 'dcqcn'
            {dcqcn: {gian: 1}}            | dcqcn has no key 'gian'
            {dcqcn: {gain: 1/0}}          | DCQCN's gain must be above 0 and at most 1
            {dcqcn: {alpha-timer: 0us}}   | DCQCN's alpha timer must be 1 us to 1 s
            {dcqcn: {additive-mbit: 40M}} | is not a number such as
            {dcqcn: {cnp-dscp: 64}}       | DSCP for CNPs must be 0 to 63
            """)
    void aMistakeIsRefusedWithItsLine(String congestion, String cause) {
        assertThatThrownBy(() -> LabFile.parse(LAB.formatted(congestion)))
                .isInstanceOf(LabFileException.class)
                .hasMessageContainingAll(":2:", cause);
    }
}
