package io.jrxe.interop.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** What a page of the manual tells its reader to save and to type. */
public record ManualPage(String text) {
    private static final Pattern FILE =
            Pattern.compile("(?s)[Ss]ave\\s+this\\s+as\\s+`([^`]+)`:\\s+```\\w+\\R(.*?)```");
    private static final Pattern RELATIVE_LINK = Pattern.compile("]\\(([^:#)]+)[#)]");

    public static ManualPage read(Path file) throws IOException {
        return new ManualPage(Files.readString(file));
    }

    /** The blocks that follow "Save this as `NAME`:", by that name. */
    public Map<String, String> files() {
        Map<String, String> files = new LinkedHashMap<>();
        FILE.matcher(text).results().forEach(file -> files.put(file.group(1), file.group(2)));
        return files;
    }

    /** The files that its links and pictures name, relative to the page. */
    public List<String> linkedPaths() {
        return RELATIVE_LINK.matcher(text).results().map(link -> link.group(1)).toList();
    }

    /** The fenced blocks in this language, without the indent that they have in a list. */
    public List<String> blocks(String language) {
        return Pattern.compile("(?ms)^( *)```" + language + "\\R(.*?)^\\1```")
                .matcher(text)
                .results()
                .map(block -> block.group(2).indent(-block.group(1).length()))
                .toList();
    }
}
