package io.jrxe.uverbs.daemon;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a run did. Packets are the device's while the run lasted, which on a shared device includes other runs'.
 *
 * @param processes those that opened the device
 * @param omitted notes that were not shown, as there were too many
 * @param lastProbes the last few refusals that were not shown, as their processes coped with them
 */
public record RunSummary(
        long processes,
        long queuePairs,
        long sent,
        long received,
        long misuses,
        long omitted,
        List<String> lastProbes) {
    /** The line has the numbers, and then each probe after a tab. */
    public static RunSummary parse(String line) {
        List<String> parts = List.of(line.split("\t", -1));
        long[] numbers =
                Stream.of(parts.get(0).split(" ", 6)).mapToLong(Long::parseLong).toArray();
        return new RunSummary(
                numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5], parts.subList(1, parts.size()));
    }

    String encode() {
        String probes = lastProbes.stream()
                .map(text -> "\t" + text.replaceAll("\\s", " "))
                .collect(Collectors.joining());
        return processes + " " + queuePairs + " " + sent + " " + received + " " + misuses + " " + omitted + probes;
    }
}
