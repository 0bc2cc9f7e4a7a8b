package io.jrxe.bench.worker;

import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** The values of one figure, in the order of the rounds. There is at least one. */
public record Sample(List<Double> values) {
    public Sample {
        values = List.copyOf(values);
    }

    public double median() {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    public double lowest() {
        return Collections.min(values);
    }

    public double highest() {
        return Collections.max(values);
    }

    /** Each round's ratio. The machine's drift between rounds cancels out of it. */
    public Sample over(Sample reference) {
        return new Sample(IntStream.range(0, values.size())
                .mapToObj(round -> values.get(round) / reference.values.get(round))
                .toList());
    }
}
