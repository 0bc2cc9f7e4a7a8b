package io.jrxe.uverbs.client;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Where a process's memory, mappings and descriptors are found. */
public interface ProcessFiles {
    ProcessFiles PROC = (pid, name) -> livingFolder(pid).resolve(name);

    /** The name is one from {@code /proc/PID}. */
    Path file(long pid, String name);

    /** What the file of a descriptor stands for. */
    default String targetOf(Path descriptor) throws IOException {
        return Files.readSymbolicLink(descriptor).toString();
    }

    /** After the main thread's {@code pthread_exit}, only the folders of the other threads show the process. */
    private static Path livingFolder(long pid) {
        Path process = Path.of("/proc", Long.toString(pid));
        if (!hasLostMainThread(process)) {
            return process;
        }
        // They are listed by age, and the oldest is the least likely to end just now.
        try (Stream<Path> threads = Files.list(process.resolve("task"))) {
            return threads.skip(1).findFirst().orElse(process);
        } catch (IOException | UncheckedIOException ended) {
            return process;
        }
    }

    private static boolean hasLostMainThread(Path process) {
        try {
            Files.readSymbolicLink(process.resolve("exe"));
            return false;
        } catch (IOException e) {
            return e instanceof NoSuchFileException;
        }
    }
}
