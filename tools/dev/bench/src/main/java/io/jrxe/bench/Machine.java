package io.jrxe.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What the figures depend on. */
final class Machine {
    private Machine() {}

    static String describe() {
        return Runtime.getRuntime().availableProcessors() + " cores ("
                + firstLine("/proc/cpuinfo", "model name").replaceFirst(".*: ", "") + "), "
                + System.getProperty("os.name") + " " + System.getProperty("os.version") + ", "
                + System.getProperty("java.vm.name") + " " + System.getProperty("java.version")
                + ", `net.core.rmem_max` " + firstLine("/proc/sys/net/core/rmem_max", "")
                + ", load average " + firstLine("/proc/loadavg", "").replaceFirst(" .*", "") + " at the start.";
    }

    private static String firstLine(String file, String prefix) {
        List<String> lines;
        try {
            lines = Files.readAllLines(Path.of(file));
        } catch (IOException e) {
            lines = List.of();
        }
        return lines.stream()
                .filter(line -> line.startsWith(prefix))
                .findFirst()
                .orElse("unknown");
    }
}
