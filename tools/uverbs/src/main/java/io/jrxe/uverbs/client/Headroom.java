package io.jrxe.uverbs.client;

import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.unix.FileDescriptor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Refuses a program's call before the JVM runs out of something. A JVM that has no heap or descriptor left can neither
 * answer nor load the class that would say why.
 */
public final class Headroom {
    private static final int SPARE_DESCRIPTORS = 64;
    private static final long LEAST_SPARE_HEAP = 24 << 20;
    private static final int HEAP_PER_SPARE_BYTE = 32;

    private static volatile boolean heapWasShort;

    private Headroom() {}

    /** Throws {@code ENOMEM} if the heap is nearly full. */
    public static void requireHeap() {
        long most = Runtime.getRuntime().maxMemory();
        long spare = Math.min(most / 4, Math.max(LEAST_SPARE_HEAP, most / HEAP_PER_SPARE_BYTE));
        if (heapWasShort || freeHeap() < spare) {
            System.gc();
            // Asking for twice as much now keeps the collections apart, and a little more keeps a refusal steady.
            heapWasShort = freeHeap() < 2 * spare + (heapWasShort ? spare / 4 : 0);
        }
        if (heapWasShort) {
            throw new VerbsException(
                    Errno.ENOMEM,
                    "the device has used up its Java heap of " + (most >> 20)
                            + " MiB; give it more with JRXE_JAVA_OPTS=-Xmx...");
        }
    }

    /** Throws {@code EMFILE} if nearly all descriptors would be in use after this many more. */
    public static void requireDescriptors(int more) {
        if (Epoll.isAvailable() && lowestFreeDescriptor() >= Limit.DESCRIPTORS - SPARE_DESCRIPTORS - more) {
            throw new VerbsException(
                    Errno.EMFILE,
                    "the device has used up its " + Limit.DESCRIPTORS + " file descriptors, of which each context and"
                            + " event channel takes one; start jrxe with a higher ulimit -Hn");
        }
    }

    private static int lowestFreeDescriptor() {
        try {
            FileDescriptor probe = FileDescriptor.from("/dev/null");
            probe.close();
            return probe.intValue();
        } catch (IOException e) {
            return Integer.MAX_VALUE;
        }
    }

    private static long freeHeap() {
        Runtime runtime = Runtime.getRuntime();
        return runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
    }

    /** Read at the first use, which is on Linux. */
    private static final class Limit {
        private static final String ROW = "Max open files";
        static final long DESCRIPTORS = read();

        private static long read() {
            try {
                String table = Files.readString(Path.of("/proc/self/limits"));
                String values = table.substring(table.indexOf(ROW) + ROW.length());
                return Long.parseLong(values.strip().split(" ", 2)[0]);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
