package io.jrxe.bench.scale;

import io.jrxe.bench.worker.MeasuringTimes;
import io.jrxe.bench.worker.ResultLine;
import io.jrxe.bench.worker.Sample;
import io.jrxe.engine.topology.PortCounters;
import io.jrxe.lab.Lab;
import io.jrxe.lab.file.LabFile;
import io.jrxe.lab.simulation.Results;
import io.jrxe.lab.simulation.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Fat trees of 16 and of 1,024 hosts, with PFC. In a random permutation every host writes to one other, so paths collide and
 * buffers fill. With one flow across the core, nearly every port is idle.
 */
public final class FatTree {
    private static final int SMALL_K = 4;
    private static final int LARGE_K = 16;
    private static final int FEWEST_PASSES = 5;

    /** Long enough for the buffers to fill. */
    private static final Duration SETTLING = Duration.ofMillis(1);

    /** The simulated time of one pass, times the number of flows. */
    private static final Duration PASS = Duration.ofMillis(40);

    private final Simulation simulation;
    private final Duration pass;
    private Duration now = SETTLING;

    private FatTree(int k, String flows) {
        Lab lab = LabFile.parse("fat-tree: {k: " + k + ", switch: {pfc: true}}\nflows: [" + flows + "]");
        simulation = new Simulation(lab, 0);
        pass = PASS.dividedBy(lab.flows().size());
        simulation.runUntil(now);
    }

    public static void main(String[] arguments) {
        MeasuringTimes times = MeasuringTimes.parse(arguments);
        Map<String, FatTree> trees = new LinkedHashMap<>();
        trees.put("small_ns", new FatTree(SMALL_K, permutation(SMALL_K)));
        trees.put("large_ns", new FatTree(LARGE_K, permutation(LARGE_K)));
        trees.put("small_idle_ns", new FatTree(SMALL_K, flow(1, hosts(SMALL_K))));
        trees.put("large_idle_ns", new FatTree(LARGE_K, flow(1, hosts(LARGE_K))));
        timeInTurns(trees, 1, times.warmUpNanos());
        Map<String, Double> figures = timeInTurns(trees, FEWEST_PASSES, times.nanos());
        figures.put("heap_bytes", (double) JvmUsage.liveBytes());
        trees.values().forEach(tree -> tree.simulation.close());
        ResultLine.print(figures);
    }

    private static Map<String, Double> timeInTurns(Map<String, FatTree> trees, int fewestPasses, long nanos) {
        Map<String, List<Double>> passes = new HashMap<>();
        long start = System.nanoTime();
        for (int pass = 0; pass < fewestPasses || System.nanoTime() - start < nanos; pass++) {
            trees.forEach((name, tree) ->
                    passes.computeIfAbsent(name, unused -> new ArrayList<>()).add(tree.nanosPerHop()));
        }
        Map<String, Double> medians = new HashMap<>();
        passes.forEach((name, values) -> medians.put(name, new Sample(values).median()));
        return medians;
    }

    private double nanosPerHop() {
        simulation.startMeasuring();
        now = now.plus(pass);
        long start = JvmUsage.processNanos();
        simulation.runUntil(now);
        long nanos = JvmUsage.processNanos() - start;
        Results results = simulation.results();
        if (results.hasFailure() || results.ports().stream().anyMatch(port -> port.drops() > 0)) {
            throw new IllegalStateException("a lossless fat tree failed or lost a packet");
        }
        return (double) nanos
                / results.ports().stream().mapToLong(PortCounters::frames).sum();
    }

    /** One cycle through all hosts, so that none writes to itself. */
    private static String permutation(int k) {
        List<Integer> order =
                new ArrayList<>(IntStream.rangeClosed(1, hosts(k)).boxed().toList());
        Collections.shuffle(order, new Random(k));
        return IntStream.range(0, order.size())
                .mapToObj(i -> flow(order.get(i), order.get((i + 1) % order.size())))
                .collect(Collectors.joining(",\n"));
    }

    private static String flow(int from, int to) {
        return "{from: h" + from + ", to: h" + to + "}";
    }

    private static int hosts(int k) {
        return k * k * k / 4;
    }
}
