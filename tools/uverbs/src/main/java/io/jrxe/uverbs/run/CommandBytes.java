package io.jrxe.uverbs.run;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Arguments and variables as the system has them, one character for each byte. Java decodes them by the locale, and loses
 * the bytes that do not fit. In a container, which has no locale, that is all but ASCII.
 */
final class CommandBytes {
    private static final char UNDECODED = 0xFFFD;

    private CommandBytes() {}

    static boolean isDamaged(String word) {
        return word.indexOf(UNDECODED) >= 0;
    }

    static String of(String word) {
        Charset locale = Charset.forName(System.getProperty("native.encoding"));
        return new String(word.getBytes(locale), StandardCharsets.ISO_8859_1);
    }

    /** A damaged command must be the end of this JVM's own command line. */
    static List<String> of(List<String> command) throws IOException {
        if (command.stream().noneMatch(CommandBytes::isDamaged)) {
            return command.stream().map(CommandBytes::of).toList();
        }
        List<String> all = read(Path.of("/proc/self/cmdline"));
        List<String> raw = all.subList(Math.max(0, all.size() - command.size()), all.size());
        if (!asciiOf(raw).equals(asciiOf(command))) {
            throw new CannotRun("an argument is not text in this locale; try LC_ALL=C.UTF-8");
        }
        return raw;
    }

    /** Reads strings that each end with a zero byte. */
    static List<String> read(Path file) throws IOException {
        List<String> pieces =
                List.of(Files.readString(file, StandardCharsets.ISO_8859_1).split("\0", -1));
        return pieces.subList(0, pieces.size() - 1);
    }

    private static List<String> asciiOf(List<String> words) {
        return words.stream().map(word -> word.replaceAll("\\P{ASCII}", "")).toList();
    }
}
