package io.jrxe.uverbs.client;

import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A process's open files by number. As after {@code dup}, a file may have several, and is closed with the last. */
final class DescriptorTable {
    private static final int MOST_DESCRIPTORS = 65_536;

    private static final class Entry {
        final OpenFile file;
        final @Nullable EventSignal signal;
        final Set<Integer> numbers = new LinkedHashSet<>();

        Entry(OpenFile file, @Nullable EventSignal signal) {
            this.file = file;
            this.signal = signal;
        }
    }

    private final Int2ObjectHashMap<Entry> byNumber = new Int2ObjectHashMap<>();
    private final Map<EventSignal, Entry> bySignal = new HashMap<>();

    /** Takes the file over. An earlier one with this number was closed in a way that the shim could not see. */
    void open(int number, OpenFile file, @Nullable EventSignal signal) {
        Entry entry = new Entry(file, signal);
        try {
            name(entry, number);
        } catch (VerbsException e) {
            file.close();
            throw e;
        }
        if (signal != null) {
            bySignal.put(signal, entry);
        }
    }

    void duplicate(int from, int to) {
        Entry entry = byNumber.get(from);
        if (entry == null) {
            throw new VerbsException(Errno.EBADF, "descriptor " + from + " is not open on the device");
        }
        if (from != to) {
            name(entry, to);
        }
    }

    Optional<OpenFile> file(int number) {
        return Optional.ofNullable(byNumber.get(number)).map(entry -> entry.file);
    }

    List<OpenFile> files() {
        return byNumber.values().stream().distinct().map(entry -> entry.file).toList();
    }

    /** One of the numbers by which the program can still reach this signal's socket. */
    Optional<Integer> numberOf(EventSignal signal) {
        return Optional.ofNullable(bySignal.get(signal))
                .map(entry -> entry.numbers.iterator().next());
    }

    void close(int number) {
        Entry entry = byNumber.remove(number);
        if (entry != null) {
            entry.numbers.remove(number);
            if (entry.numbers.isEmpty()) {
                bySignal.remove(entry.signal);
                entry.file.close();
            }
        }
    }

    void closeAll() {
        List.copyOf(byNumber.keySet()).forEach(this::close);
    }

    private void name(Entry entry, int number) {
        close(number);
        if (byNumber.size() == MOST_DESCRIPTORS) {
            throw new VerbsException(Errno.EMFILE, "the process has " + MOST_DESCRIPTORS + " RDMA descriptors");
        }
        byNumber.put(number, entry);
        entry.numbers.add(number);
    }
}
