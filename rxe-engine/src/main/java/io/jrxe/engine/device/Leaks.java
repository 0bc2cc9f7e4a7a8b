package io.jrxe.engine.device;

import io.jrxe.engine.runtime.Driver;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Words for objects that were never closed. */
final class Leaks {
    private static final int MAX_NAMED = 5;
    private static final Set<String> OWN_PACKAGES = Set.of(Leaks.class.getPackageName(), Driver.class.getPackageName());

    private Leaks() {}

    /** Names those that nothing depends on, since the rest could not have been closed before them. */
    static String describe(Collection<Handle> open) {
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
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(frames -> frames.filter(frame ->
                                !OWN_PACKAGES.contains(frame.getDeclaringClass().getPackageName()))
                        .findFirst())
                .filter(frame -> frame.getFileName() != null)
                .map(frame -> " from " + frame.getFileName() + ":" + frame.getLineNumber())
                .orElse("");
    }
}
