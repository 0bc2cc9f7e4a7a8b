package io.jrxe.uverbs.client;

import io.jrxe.uverbs.abi.Reply;
import io.jrxe.uverbs.device.NativeDevice;
import io.jrxe.uverbs.memory.ProcessMemory;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A process that has called on the device. Its objects are reached only through its own descriptors. */
public final class Client implements ProcessMemory.Listener {
    private static final int MOST_DESCRIPTORS = 65_536;
    private static final long SEARCH_STEP_NANOS = 1_000_000_000;

    /** An event descriptor that the shim has been told to open. */
    private record Awaited(OpenFile file, EventSignal signal) {}

    public final NativeDevice device;
    public final DeferredTasks deferred;
    public final ProcessListener listener;
    public final ProcessFiles processFiles;
    public final int pageSize;

    /** The event descriptors that hold a token. */
    final Set<EventSignal> signalled = new LinkedHashSet<>();

    private final long pid;
    private final long ticket;
    private final Map<Integer, OpenFile> files = new LinkedHashMap<>();
    private String name = "process";
    private @Nullable ProcessMemory memory;
    private @Nullable Awaited awaited;
    private String lastRefusal = "";
    private long lastRefusalAt;
    private long similarRefusals;
    private boolean reportedUnmapped;
    private boolean gone;

    /** The ticket names this client to its event descriptors. */
    public Client(
            NativeDevice device,
            DeferredTasks deferred,
            ProcessListener listener,
            ProcessFiles processFiles,
            long pid,
            long ticket,
            int pageSize) {
        if (Integer.bitCount(pageSize) != 1 || pageSize < 4096 || pageSize > 65_536) {
            throw new VerbsException(Errno.EINVAL, "a page size of " + pageSize + " is not supported");
        }
        this.device = device;
        this.deferred = deferred;
        this.listener = listener;
        this.processFiles = processFiles;
        this.pid = pid;
        this.ticket = ticket;
        this.pageSize = pageSize;
    }

    public long pid() {
        return pid;
    }

    public Path procFile(String file) {
        return processFiles.file(pid, file);
    }

    public void note(String text) {
        listener.note(name + "[" + pid + "]: " + text);
    }

    /** Libraries find a limit by trying one value after another. Two such refusals in a row say it all. */
    public void noteRefusal(String text) {
        String wording = text.replaceAll("\\d+", "");
        long now = System.nanoTime();
        similarRefusals =
                wording.equals(lastRefusal) && now - lastRefusalAt < SEARCH_STEP_NANOS ? similarRefusals + 1 : 1;
        lastRefusal = wording;
        lastRefusalAt = now;
        if (similarRefusals <= 2) {
            note(text);
        }
    }

    /** Opens the process's memory at the first call. */
    public ProcessMemory memory() {
        if (memory == null) {
            try {
                name = new String(Files.readAllBytes(procFile("comm")), StandardCharsets.UTF_8).strip();
                memory = new ProcessMemory(procFile("mem"), this);
            } catch (IOException e) {
                throw new VerbsException(
                        Errno.EACCES,
                        "jrxe may not reach the process's memory through " + procFile("mem")
                                + ": it is not dumpable, it has changed user and jrxe lacks CAP_SYS_PTRACE, or"
                                + " kernel.yama.ptrace_scope is above 1; see jrxe doctor");
            }
            listener.onDeviceOpened(pid);
        }
        return memory;
    }

    /** Lets the program see all that the device has written. */
    public void flushMemory() {
        if (memory != null) {
            memory.flush();
        }
    }

    /** Takes the file over. An earlier one with this number was closed in a way that the shim could not see. */
    public void open(int descriptor, OpenFile file) {
        close(descriptor);
        if (files.size() == MOST_DESCRIPTORS) {
            file.close();
            throw new VerbsException(Errno.EMFILE, "the process has " + MOST_DESCRIPTORS + " RDMA descriptors");
        }
        files.put(descriptor, file);
    }

    /** Has the shim open a descriptor for this file, and store its number at the address. */
    public void openEvents(OpenFile file, EventSignal signal, long address, Reply reply) {
        abandonAwaited();
        awaited = new Awaited(file, signal);
        reply.openEvents(address, ticket);
    }

    public void attachEvents(int descriptor, EventSignal.Socket socket) {
        Awaited opened = awaited;
        awaited = null;
        if (opened == null) {
            throw new VerbsException(Errno.EINVAL, "no event descriptor is expected");
        }
        open(descriptor, opened.file);
        opened.signal.attach(socket, descriptor);
    }

    public Optional<OpenFile> file(int descriptor) {
        return Optional.ofNullable(files.get(descriptor));
    }

    public <T extends OpenFile> T file(int descriptor, Class<T> type, String what) {
        OpenFile file = files.get(descriptor);
        if (!type.isInstance(file)) {
            throw new VerbsException(Errno.EBADF, "descriptor " + descriptor + " is not " + what + " of this process");
        }
        return type.cast(file);
    }

    /** Has the shim take back the tokens of descriptors that have no event left. */
    public void drainEmptied(Reply reply) {
        for (Iterator<EventSignal> each = signalled.iterator(); each.hasNext() && !reply.isFull(); ) {
            EventSignal signal = each.next();
            if (!signal.wantsToken()) {
                each.remove();
                reply.drain(signal.descriptor());
            }
        }
    }

    public void close(int descriptor) {
        OpenFile file = files.remove(descriptor);
        if (file != null) {
            file.close();
        }
    }

    /** The process has ended. */
    public void close() {
        abandonAwaited();
        List.copyOf(files.keySet()).forEach(this::close);
        if (memory != null) {
            memory.close();
        }
    }

    @Override
    public void onUnmapped(long address) {
        if (!reportedUnmapped) {
            reportedUnmapped = true;
            note("registered memory at 0x" + Long.toHexString(address) + " has been unmapped; writes to it are lost,"
                    + " and reads of it fail");
        }
    }

    /** A dying process loses its memory before its descriptors. Its peers must meet silence, and not a failing device. */
    @Override
    public void onGone() {
        if (!gone) {
            gone = true;
            files.values().forEach(OpenFile::silence);
        }
    }

    public boolean isGone() {
        return gone;
    }

    private void abandonAwaited() {
        if (awaited != null) {
            awaited.file.close();
            awaited = null;
        }
    }
}
