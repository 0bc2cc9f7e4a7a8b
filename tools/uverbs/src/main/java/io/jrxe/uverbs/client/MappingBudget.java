package io.jrxe.uverbs.client;

import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Counts the rings that a process has mapped: two for a QP, and one for a CQ or an SRQ. At Linux's limit on mappings the
 * provider's {@code mmap} would fail without a word, and so would the process's next {@code malloc}.
 */
public final class MappingBudget {
    private static final int USUAL_LIMIT = 65_530;
    private static final int LIMIT = readLimit();
    private static final int MOST_RINGS = LIMIT - LIMIT / 16;

    private int rings;

    public void requireRoom(int count) {
        if (rings + count > MOST_RINGS) {
            throw new VerbsException(
                    Errno.ENOMEM,
                    "the process's queues take " + rings + " of the " + LIMIT + " memory mappings that Linux allows"
                            + " it; raise vm.max_map_count");
        }
    }

    public void take(int count) {
        rings += count;
    }

    public void giveBack(int count) {
        rings -= count;
    }

    private static int readLimit() {
        try {
            return Integer.parseInt(
                    Files.readAllLines(Path.of("/proc/sys/vm/max_map_count")).get(0));
        } catch (IOException e) {
            return USUAL_LIMIT;
        }
    }
}
