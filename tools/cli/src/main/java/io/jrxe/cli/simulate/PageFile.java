package io.jrxe.cli.simulate;

import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.FileErrors;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The file of {@code --html}. */
final class PageFile {
    private PageFile() {}

    /** A simulation can take minutes, so what is sure to go wrong is said before it. */
    static void check(Path page, Path lab, @Nullable Path capture) {
        if (isSame(page, lab) || (capture != null && isSame(page, capture))) {
            throw CommandException.usage(
                    "--html " + page + " would overwrite the " + (isSame(page, lab) ? "lab" : "capture"));
        }
        if (Files.isDirectory(page)) {
            throw CommandException.usage("cannot write " + page + ": it is a folder");
        }
        if (!Files.isDirectory(page.toAbsolutePath().resolveSibling("."))) {
            throw CommandException.usage("cannot write " + page + ": its folder does not exist");
        }
    }

    static void write(Path page, String html) {
        try {
            Files.write(page, html.getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw CommandException.usage("cannot write " + page + ": " + FileErrors.reason(e));
        }
    }

    private static boolean isSame(Path one, Path other) {
        try {
            return Files.isSameFile(
                    one.toAbsolutePath().normalize(), other.toAbsolutePath().normalize());
        } catch (IOException oneIsMissing) {
            return false;
        }
    }
}
