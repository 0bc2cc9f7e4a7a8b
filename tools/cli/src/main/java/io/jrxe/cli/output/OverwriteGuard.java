package io.jrxe.cli.output;

import io.jrxe.analyzer.input.CaptureFile;
import io.jrxe.cli.support.CommandException;
import io.jrxe.script.Script;
import io.jrxe.script.syntax.SyntaxException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The {@code --force} flag, without which no output replaces a capture or script that the same flag did not write. A
 * forgotten name, as in {@code --html *.pcap}, makes the shell offer one.
 */
public final class OverwriteGuard {
    /** Enough for a file's header and the headers of its first frame. */
    private static final int HEAD_LENGTH = 256;

    private static final Pattern CAPTURE_NAME =
            Pattern.compile("(?i).*\\.(pcap|pcapng|cap|erf|snoop|etl)\\d*(\\.(gz|zst|lz4|xz|bz2))?");

    @Option(names = "--force", order = 90, description = "Let an output replace a capture or script.")
    private boolean force;

    public OverwriteGuard() {}

    /** For a page, or any other output that is neither a capture nor a script. */
    public void check(String flag, @Nullable Path file) {
        check(flag, file, head -> false);
    }

    /** For {@code --pcap}. */
    public void checkRecording(@Nullable Path file) {
        check("--pcap", file, Recordings::starts);
    }

    /** For a script, which is no longer the flag's own once it has been edited. */
    public void checkScript(Path file, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        if (!force && Files.isRegularFile(file) && !Arrays.equals(head(file, bytes.length + 1), bytes)) {
            throw CommandException.usage(file + " exists and differs, so nothing was written. --force replaces it");
        }
    }

    /** For an output that can tell its own files by their first bytes. */
    public void check(String flag, @Nullable Path file, Predicate<byte[]> isOwn) {
        if (force || file == null || !Files.isRegularFile(file)) {
            return;
        }
        byte[] head = head(file, HEAD_LENGTH);
        if (head.length == 0 || isOwn.test(head)) {
            return;
        }
        boolean page = new String(head, StandardCharsets.UTF_8).regionMatches(true, 0, "<!DOCTYPE html", 0, 14);
        if (!page && (CAPTURE_NAME.matcher(file.toString()).matches() || CaptureFile.holdsPackets(file))) {
            throw refusal(flag, file, "capture");
        }
        if (!page && isScript(file)) {
            throw refusal(flag, file, "script");
        }
    }

    private static CommandException refusal(String flag, Path file, String kind) {
        return CommandException.usage(flag + " " + file + " would overwrite a " + kind + " that " + flag
                + " did not write. Name another file, or add --force");
    }

    private static byte[] head(Path file, int length) {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(length);
        } catch (IOException e) {
            throw CommandException.usage("cannot read " + file + " to see what would be lost. --force replaces it");
        }
    }

    private static boolean isScript(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            Script.read(file.toString(), in);
            return true;
        } catch (IOException | SyntaxException e) {
            return file.toString().matches("(?i).*\\.(rxe|ya?ml)"); // with a mistake in it, or a lab
        }
    }
}
