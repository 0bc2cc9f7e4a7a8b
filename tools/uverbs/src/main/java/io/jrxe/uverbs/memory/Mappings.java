package io.jrxe.uverbs.memory;

import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Checks a range against {@code /proc/PID/maps}, since writes through {@code /proc} ignore page protection. The cost
 * grows with the process's mappings, so this is only for a range that the shim's {@code pages.c} has not passed.
 */
public final class Mappings {
    /** One line, which begins like {@code 7f3a1000-7f3a3000 rw-p}. */
    private record Mapping(long start, long end, boolean readable, boolean writable) {
        static Mapping parse(String line) {
            int dash = line.indexOf('-');
            int space = line.indexOf(' ');
            return new Mapping(
                    Long.parseUnsignedLong(line, 0, dash, 16),
                    Long.parseUnsignedLong(line, dash + 1, space, 16),
                    line.charAt(space + 1) == 'r',
                    line.charAt(space + 2) == 'w');
        }
    }

    private Mappings() {}

    /**
     * Throws {@code EFAULT} unless every page is mapped with the protection needed, and has memory behind it, as one beyond
     * the end of a file has not.
     */
    public static void require(Path maps, ProcessMemory memory, PageRange pages, boolean writable) {
        long start = pages.start();
        long end = pages.end();
        if (start < 0 || end < start) {
            throw fault(start, "is outside the address space");
        }
        long covered = start;
        try (BufferedReader lines = Files.newBufferedReader(maps, StandardCharsets.ISO_8859_1)) {
            for (String line = lines.readLine(); line != null && covered < end; line = lines.readLine()) {
                Mapping mapping = Mapping.parse(line);
                if (Long.compareUnsigned(mapping.start, covered) > 0) {
                    break;
                }
                if (mapping.end > covered) {
                    requireAccess(mapping, covered, writable);
                    covered = Math.min(mapping.end, end);
                    if (memory.peek(covered - 1, 1).isEmpty()) {
                        throw fault(covered - 1, "lies beyond the end of a mapped file, or in a device's memory");
                    }
                }
            }
        } catch (IOException e) {
            throw new VerbsException(Errno.EFAULT, "cannot read " + maps + ": " + e.getMessage());
        }
        if (covered < end) {
            throw fault(covered, "is not mapped");
        }
    }

    private static void requireAccess(Mapping mapping, long address, boolean writable) {
        if (writable && !mapping.writable) {
            throw fault(address, "is not writable, as the access flags need");
        }
        if (!writable && !mapping.readable) {
            throw fault(address, "is not readable");
        }
    }

    private static VerbsException fault(long address, String problem) {
        return new VerbsException(Errno.EFAULT, "address 0x" + Long.toHexString(address) + " " + problem);
    }
}
