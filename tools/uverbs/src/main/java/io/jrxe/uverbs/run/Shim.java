package io.jrxe.uverbs.run;

import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Builds the preloaded library from the C sources in the jar. Doing so for each run leaves no cache to trust or clean. */
public final class Shim implements AutoCloseable {
    public static final String FILE_NAME = "libjrxe-shim.so";

    private static final List<String> FLAGS = List.of(
            "-std=gnu11",
            "-O1",
            "-shared",
            "-fPIC",
            "-pipe",
            "-fvisibility=hidden",
            "-pthread",
            "-D_GNU_SOURCE",
            "-U_FORTIFY_SOURCE",
            "-U_FILE_OFFSET_BITS",
            "-U_TIME_BITS");
    private static final String ADVICE =
            "install one with its C library headers (apt install gcc libc6-dev, or dnf install"
                    + " gcc), or name one in JRXE_CC";
    private static final Duration DEADLINE = Duration.ofMinutes(5);

    private final String compiler = compiler();
    private final Path log;
    private final Process build;

    /** Starts the compiler. */
    public Shim(Path directory) {
        Path sources = directory.resolve("src");
        this.log = sources.resolve("log");
        List<String> names;
        try {
            names = unpack(Files.createDirectories(sources));
        } catch (IOException e) {
            throw new CannotRun("cannot write to " + directory + ": " + e.getMessage());
        }
        List<String> command = new ArrayList<>(List.of(compiler));
        command.addAll(FLAGS);
        names.stream().filter(name -> name.endsWith(".c")).forEach(command::add);
        command.addAll(List.of("-o", RunDirectory.shimIn(directory).toString(), "-ldl"));
        ProcessBuilder builder = new ProcessBuilder(command).directory(sources.toFile());
        builder.environment().put("TMPDIR", sources.toString());
        builder.environment().put("LC_ALL", "C"); // its first error is quoted, and must be plain text
        builder.environment().remove("LD_PRELOAD");
        try {
            this.build = builder.redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
        } catch (IOException e) {
            throw new CannotRun("native programs need a C compiler, and there is no '" + compiler + "'; " + ADVICE);
        }
    }

    /** Copies the sources from the jar, or from the folder of classes, and returns their names. */
    private static List<String> unpack(Path target) throws IOException {
        URI folder = URI.create(
                Objects.requireNonNull(Shim.class.getResource("shim")).toString());
        try (FileSystem jar = folder.getScheme().equals("jar") ? FileSystems.newFileSystem(folder, Map.of()) : null;
                Stream<Path> files = Files.list(
                        jar == null ? Path.of(folder) : jar.provider().getPath(folder))) {
            List<String> names = new ArrayList<>();
            for (Path file : files.sorted().toList()) {
                String name = file.getFileName().toString();
                Files.copy(file, target.resolve(name));
                names.add(name);
            }
            return names;
        }
    }

    public static String compiler() {
        return System.getenv().getOrDefault("JRXE_CC", "cc");
    }

    /** Throws {@link CannotRun} with the compiler's first error, if it fails. */
    public void await() throws InterruptedException, IOException {
        if (!build.waitFor(DEADLINE.toMillis(), TimeUnit.MILLISECONDS)) {
            throw new CannotRun("'" + compiler + "' has not built the shim in " + DEADLINE.toMinutes() + " minutes");
        }
        if (build.exitValue() != 0) {
            List<String> lines = Files.readAllLines(log, StandardCharsets.ISO_8859_1);
            String first = Stream.concat(lines.stream().filter(line -> line.contains("error")), lines.stream())
                    .findFirst()
                    .orElse("status " + build.exitValue());
            throw new CannotRun("the C compiler '" + compiler + "' cannot build the shim (" + first + "); " + ADVICE);
        }
    }

    @Override
    public void close() {
        build.descendants().forEach(ProcessHandle::destroyForcibly);
        build.destroyForcibly().onExit().join();
    }
}
