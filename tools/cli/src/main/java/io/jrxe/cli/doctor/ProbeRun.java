package io.jrxe.cli.doctor;

import io.jrxe.cli.support.NewProcess;
import io.jrxe.uverbs.run.RunDirectory;
import io.jrxe.uverbs.run.Shim;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A real {@code jrxe run} of {@code probe.c}.
 *
 * @param steps those that worked, by their first word
 * @param complaints what the run and the libraries said
 */
record ProbeRun(Map<String, String> steps, String complaints) {
    /** Earlier ones have another layout for datagram requests. */
    private static final int OLDEST_RDMA_CORE = 39;

    private static final Pattern VERSION = Pattern.compile("\\.so\\.1\\.\\d+\\.(\\d+)\\.\\d+$");
    private static final Duration DEADLINE = Duration.ofMinutes(5);

    static ProbeRun run(Path directory) throws IOException, InterruptedException {
        try (InputStream source = Objects.requireNonNull(ProbeRun.class.getResourceAsStream("probe.c"))) {
            Files.copy(source, directory.resolve("probe.c"));
        }
        ProbeRun build =
                execute(directory, List.of(Shim.compiler(), "-D_GNU_SOURCE", "probe.c", "-o", "probe", "-ldl"));
        if (!Files.exists(directory.resolve("probe"))) {
            throw new IOException("cannot build a test program: " + build.complaints);
        }
        List<String> command = new ArrayList<>(NewProcess.command());
        command.addAll(List.of("run", "--", directory.resolve("probe").toString()));
        return execute(directory, command);
    }

    /** Has the supervisor in this directory mount an empty tree for a shell that does nothing. */
    static SystemCheck mountSysfs(Path directory) throws IOException, InterruptedException {
        Files.createDirectories(directory.resolve("sys/class"));
        String supervisor = RunDirectory.supervisorIn(directory).toString();
        ProbeRun run = execute(directory, List.of(supervisor, "--mount-and-exec", "/bin/sh", "sh", "-c", ":"));
        return run.complaints.isEmpty()
                ? SystemCheck.ok("sysfs", "static and Go programs can be shown rxe0 in /sys too")
                : SystemCheck.warning(
                        "sysfs",
                        run.complaints.replaceFirst("^jrxe run: warning: ", ""),
                        "this matters only for static and Go programs: allow unprivileged user namespaces (on Ubuntu,"
                                + " sysctl kernel.apparmor_restrict_unprivileged_userns=0)");
    }

    List<SystemCheck> checks() {
        List<SystemCheck> checks = new ArrayList<>();
        String verbs = steps.get("libibverbs.so.1");
        if (verbs == null) {
            return List.of(
                    complaints.isEmpty()
                            ? SystemCheck.problem(
                                    "libibverbs",
                                    "not installed",
                                    install("libibverbs1 ibverbs-providers", "libibverbs"))
                            : SystemCheck.problem("device", complaints, ""));
        }
        Matcher version = VERSION.matcher(verbs);
        if (version.find() && Integer.parseInt(version.group(1)) < OLDEST_RDMA_CORE) {
            String found = verbs + " is from rdma-core " + version.group(1);
            checks.add(SystemCheck.problem("libibverbs", found, "install rdma-core " + OLDEST_RDMA_CORE + " or later"));
        } else {
            checks.add(SystemCheck.ok("libibverbs", verbs));
        }
        checks.add(device());
        checks.add(connectionManager());
        checks.add(
                steps.containsKey("headers")
                        ? SystemCheck.ok("xrc", "infiniband/verbs.h is there")
                        : SystemCheck.warning(
                                "xrc",
                                "without infiniband/verbs.h the shim is built without XRC",
                                install("libibverbs-dev", "rdma-core-devel")));
        return checks;
    }

    private SystemCheck device() {
        if (!steps.containsKey("listed")) {
            return SystemCheck.problem(
                    "device", "libibverbs has no provider for rxe0", install("ibverbs-providers", "libibverbs"));
        }
        return steps.containsKey("registered")
                ? SystemCheck.ok("device", "a test program opened rxe0 and registered memory")
                : SystemCheck.problem("device", "a test program could not use rxe0: " + complaints, "");
    }

    private SystemCheck connectionManager() {
        String library = steps.get("librdmacm.so.1");
        if (library == null) {
            return SystemCheck.warning(
                    "librdmacm", "not installed; most programs need it", install("librdmacm1", "librdmacm"));
        }
        return steps.containsKey("opened") || !steps.containsKey("registered")
                ? SystemCheck.ok("librdmacm", library)
                : SystemCheck.problem("librdmacm", library + " could not open an event channel: " + complaints, "");
    }

    private static String install(String debian, String fedora) {
        return "apt install " + debian + ", or dnf install " + fedora;
    }

    private static ProbeRun execute(Path directory, List<String> command) throws IOException, InterruptedException {
        Path out = directory.resolve("out");
        Path err = directory.resolve("err");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
        Process process = builder.directory(directory.toFile()).start();
        if (!process.waitFor(DEADLINE.toSeconds(), TimeUnit.SECONDS)) {
            process.destroy();
            throw new IOException(command.get(0) + " has not ended in " + DEADLINE.toMinutes() + " minutes");
        }
        Map<String, String> steps = new HashMap<>();
        for (String line : Files.readAllLines(out, StandardCharsets.ISO_8859_1)) {
            steps.put(line.replaceFirst(" .*", ""), line.substring(line.indexOf(' ') + 1));
        }
        String complaints = Files.readAllLines(err, StandardCharsets.ISO_8859_1).stream()
                .filter(line -> !line.contains(" used rxe0: ") && !line.startsWith("Picked up "))
                .collect(Collectors.joining(" "));
        return new ProbeRun(steps, complaints);
    }
}
