package io.jrxe.lab.congestion;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.topology.PortCounters;
import io.jrxe.lab.file.LabFile;
import io.jrxe.lab.simulation.Results;
import io.jrxe.lab.simulation.Simulation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The manual's lab files, and changes to them. */
final class Labs {
    /** The payload that 64 KiB WRITEs get out of 40 Gbit/s. */
    static final double FULL_LINK = 40 * 65_536.0 / (65_536 + 16 * 82 + 16);

    private Labs() {}

    static String read(String name) {
        Path folder = Stream.iterate(Path.of("").toAbsolutePath(), Path::getParent)
                .map(root -> root.resolve("docs/labs"))
                .filter(Files::isDirectory)
                .findFirst()
                .orElseThrow();
        try {
            return Files.readString(folder.resolve(name + ".yaml"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String incast(int senders) {
        return changed(read("incast"), "count: 8", "count: " + senders);
    }

    static String withCongestion(String lab, String value) {
        return changed(lab, "congestion: dcqcn", "congestion: " + value);
    }

    static Results run(String lab, long seed, int fromMillis, int untilMillis) {
        return Simulation.run(LabFile.parse(lab), seed, Duration.ofMillis(untilMillis), Duration.ofMillis(fromMillis));
    }

    static LongStream ofPorts(Results results, ToLongFunction<PortCounters> counter) {
        return results.ports().stream().mapToLong(counter);
    }

    static double gbit(Results results, int flow) {
        return results.flows().get(flow).gbitPerSecond();
    }

    private static String changed(String lab, String old, String replacement) {
        assertThat(lab).contains(old);
        return lab.replace(old, replacement);
    }
}
