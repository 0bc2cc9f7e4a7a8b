package io.jrxe.bench.report;

import io.jrxe.bench.probe.Probe;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One target. With a reference, the goal is for the ratio to it.
 *
 * @param row the name by which it is chosen, which related lines share
 */
public record Target(String row, Figure subject, @Nullable Figure reference, Goal goal) {
    Stream<Probe> probes() {
        return Stream.concat(Stream.of(subject), Stream.ofNullable(reference)).map(Figure::probe);
    }
}
