package io.jrxe.uverbs.daemon;

import io.jrxe.uverbs.client.ProcessFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** What Java has no call for. */
public final class Procfs {
    private static final Path SELF = Path.of("/proc/self");
    private static final long NANOS_BETWEEN_SEARCHES = 5_000_000;

    private Procfs() {}

    public static int userId() {
        try {
            return (Integer) Files.getAttribute(SELF, "unix:uid");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether the keys of a terminal, such as Ctrl-C, signal this process's whole group. */
    public static boolean isInForeground() {
        try {
            String status = Files.readString(SELF.resolve("stat"), StandardCharsets.ISO_8859_1);
            // After the name: state, parent, group, session, terminal, and the terminal's foreground group.
            String[] fields = status.substring(status.lastIndexOf(')') + 2).split(" ", 7);
            return fields[2].equals(fields[5]);
        } catch (IOException e) {
            return false;
        }
    }

    /** Whether a signal or a debugger has stopped the process. */
    public static boolean isStopped(long pid) {
        try {
            String status = Files.readString(Path.of("/proc", Long.toString(pid), "stat"), StandardCharsets.ISO_8859_1);
            return Character.toUpperCase(status.charAt(status.lastIndexOf(')') + 2)) == 'T';
        } catch (IOException e) {
            return false;
        }
    }

    /**
     * The other processes that have this library loaded, or are to preload it. One that forks or execs just then can slip
     * through a search, so an empty one is repeated.
     */
    public static List<ProcessHandle> processesWith(Path library) {
        List<ProcessHandle> found = search(library.toString());
        if (found.isEmpty()) {
            LockSupport.parkNanos(NANOS_BETWEEN_SEARCHES);
            return search(library.toString());
        }
        return found;
    }

    private static List<ProcessHandle> search(String library) {
        return ProcessHandle.allProcesses()
                .filter(process -> !process.equals(ProcessHandle.current()))
                .filter(process -> hasEntry(process, "environ", "\0", "LD_PRELOAD=", library)
                        || hasEntry(process, "maps", "\n", "", library))
                .toList();
    }

    private static boolean hasEntry(ProcessHandle process, String file, String separator, String start, String part) {
        try {
            String text = Files.readString(ProcessFiles.PROC.file(process.pid(), file), StandardCharsets.ISO_8859_1);
            return text.contains(part)
                    && Stream.of(text.split(separator, -1))
                            .anyMatch(entry -> entry.startsWith(start) && entry.contains(part));
        } catch (IOException e) {
            return false; // it has ended, or is another user's
        }
    }
}
