package io.jrxe.interop.run;

import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.Locations;
import java.nio.file.Path;

/** Gives the sandbox's user a checkout of its own. */
final class WorkingTree {
    private static final String COPY = """
            cd "$1"
            mkdir -p "$2"
            git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$2"
            chown -R "$3" "$2"
            """;

    private WorkingTree() {}

    /** With the changes that are not yet committed, and with nothing built. */
    static Path copyTo(Path folder) {
        Command.of("bash", "-eo", "pipefail", "-c", COPY, "copy", Locations.projectRoot(), folder, Sandbox.USER)
                .output();
        return folder;
    }
}
