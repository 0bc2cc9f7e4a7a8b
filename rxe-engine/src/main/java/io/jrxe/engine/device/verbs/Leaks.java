package io.jrxe.engine.device.verbs;

import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Words for objects that were never closed. */
public final class Leaks {
    private static final int MAX_NAMED = 5;
    private static final Pattern OWN_CLASSES = Pattern.compile("io\\.jrxe\\.engine\\.(device|runtime)\\..*");

    private Leaks() {}

    /** Names those that nothing depends on, since the rest could not have been closed before them. */
    public static String describe(Collection<Handle> open) {
        List<Handle> unused = open.stream().filter(object -> object.users == 0).toList();
        String named = unused.stream()
                .limit(MAX_NAMED)
                .map(object -> object + object.origin)
                .collect(Collectors.joining(", "));
        int beneath = open.size() - unused.size();
        return "never closed: " + named
                + (unused.size() > MAX_NAMED ? " and " + (unused.size() - MAX_NAMED) + " more" : "")
                + (beneath > 0 ? ", holding " + beneath + " more open" : "");
    }

    /** The application's line that made the present verbs call. */
    static String caller() {
        return StackWalker.getInstance()
                .walk(frames -> frames.filter(frame ->
                                !OWN_CLASSES.matcher(frame.getClassName()).matches())
                        .findFirst())
                .filter(frame -> frame.getFileName() != null)
                .map(frame -> " from " + frame.getFileName() + ":" + frame.getLineNumber())
                .orElse("");
    }
}
