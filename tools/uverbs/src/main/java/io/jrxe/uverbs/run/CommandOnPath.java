package io.jrxe.uverbs.run;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Collectors;

/** The {@code jrxe} that a run's programs find on their {@code PATH}. What concerns the run itself needs no JVM. */
final class CommandOnPath {
    static final String NAME = "jrxe";

    private static final String SCRIPT = """
            #!/bin/sh
            case "$* " in
                "ctl"*" --share"[\\ =]* | "on -"*) ;;
                "ctl "* | "on "*) exec %s "$@" ;;
            esac
            exec %s "$@"
            """;

    private CommandOnPath() {}

    static Path folderIn(Path directory) {
        return directory.resolve("bin");
    }

    /** {@code jrxe} holds the words that start the whole command. */
    static void write(Path directory, List<String> jrxe) throws IOException {
        Path folder = Files.createDirectory(folderIn(directory));
        String words = jrxe.stream().map(CommandOnPath::quoted).collect(Collectors.joining(" "));
        String script =
                SCRIPT.formatted(quoted(RunDirectory.supervisorIn(directory).toString()), words);
        Path file = Files.write(
                folder.resolve(NAME), script.getBytes(Charset.forName(System.getProperty("native.encoding"))));
        for (Path each : List.of(folder, file)) {
            Files.setPosixFilePermissions(each, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
    }

    private static String quoted(String word) {
        return "'" + word.replace("'", "'\\''") + "'";
    }
}
