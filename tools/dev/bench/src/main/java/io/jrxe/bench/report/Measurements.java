package io.jrxe.bench.report;

import io.jrxe.bench.probe.NotMeasured;
import io.jrxe.bench.probe.Probe;
import io.jrxe.bench.worker.Sample;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What the probes gave, round by round. One that fails in any round has no figures at all. */
public final class Measurements {
    private final Map<Probe, List<Map<String, Double>>> rounds = new HashMap<>();
    private final Map<Probe, String> failures = new LinkedHashMap<>();

    private Measurements() {}

    /** Runs each probe that the lines need once in every round, so that what is compared is measured close in time. */
    public static Measurements collect(
            List<Target> lines, int count, Function<Probe, Map<String, Double>> measure, Consumer<String> progress) {
        Measurements results = new Measurements();
        List<Probe> probes = lines.stream().flatMap(Target::probes).distinct().toList();
        for (int round = 1; round <= count; round++) {
            for (Probe probe : probes) {
                if (!results.failures.containsKey(probe)) {
                    progress.accept(round + "/" + count + " " + probe.name() + ": " + results.add(probe, measure));
                }
            }
        }
        return results;
    }

    Optional<Sample> sample(Figure figure) {
        List<Map<String, Double>> all = rounds.getOrDefault(figure.probe(), List.of());
        if (failures.containsKey(figure.probe()) || !all.stream().allMatch(round -> round.containsKey(figure.key()))) {
            return Optional.empty();
        }
        return Optional.of(
                new Sample(all.stream().map(round -> round.get(figure.key())).toList()));
    }

    Map<Probe, String> failures() {
        return failures;
    }

    private static String brief(double value) {
        return value < 1000 ? Unit.threeDigits(value) : Long.toString(Math.round(value));
    }

    private String add(Probe probe, Function<Probe, Map<String, Double>> measure) {
        try {
            Map<String, Double> figures = measure.apply(probe);
            rounds.computeIfAbsent(probe, unused -> new ArrayList<>()).add(figures);
            return new TreeMap<>(figures)
                    .entrySet().stream()
                            .map(figure -> figure.getKey() + " " + brief(figure.getValue()))
                            .collect(Collectors.joining(", "));
        } catch (NotMeasured e) {
            failures.put(probe, e.reason());
            return "not measured: " + e.reason();
        }
    }
}
