package io.jrxe.cli.script;

import io.jrxe.cli.output.OverwriteGuard;
import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.FileErrors;
import io.jrxe.script.Conformance;
import io.jrxe.script.Script;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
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

    static void store(Path file, String text) {
        try {
            Files.write(file, text.getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw cannotWrite(file, e);
        }
    }

    static void writeFolder(Path folder, Map<String, String> files, OverwriteGuard guard) {
        files.keySet().forEach(name -> guard.check("--html", folder.resolve(name)));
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
