package io.jrxe.cli.script;

import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.FileErrors;
import io.jrxe.script.Conformance;
import io.jrxe.script.Script;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes pages and exported lessons. */
final class OutputFiles {
    private OutputFiles() {}

    /** A page, which never takes the place of a script. */
    static void write(Path file, String text) {
        if (file.toString().endsWith(Conformance.EXTENSION)) {
            throw CommandException.usage("--html " + file + " would overwrite the script");
        }
        store(file, text);
    }

    private static void store(Path file, String text) {
        try {
            Files.write(file, text.getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw cannotWrite(file, e);
        }
    }

    /** A file that the user has edited is never replaced. */
    static void writeNew(Path file, String text) {
        try {
            if (Files.isRegularFile(file)
                    && !Arrays.equals(Files.readAllBytes(file), text.getBytes(StandardCharsets.UTF_8))) {
                throw CommandException.usage(file + " exists and differs, so nothing was written");
            }
        } catch (IOException e) {
            throw cannotWrite(file, e);
        }
        store(file, text);
    }

    static void writeFolder(Path folder, Map<String, String> files) {
        try {
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw cannotWrite(folder, e);
        }
        files.forEach((name, text) -> write(folder.resolve(name), text));
    }

    static void refuseOverwriting(@Nullable Path page, Script script) {
        if (page != null && Captures.isSameFile(page, script.source())) {
            throw CommandException.usage("--html " + page + " would overwrite the script");
        }
    }

    private static CommandException cannotWrite(Path file, IOException e) {
        return CommandException.usage("cannot write " + file + ": " + FileErrors.reason(e));
    }
}
