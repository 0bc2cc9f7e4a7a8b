package io.jrxe.uverbs.cm;

import io.jrxe.uverbs.client.Handles;
import io.jrxe.uverbs.client.Headroom;
import io.jrxe.uverbs.cm.NativeId.Phase;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import java.util.stream.IntStream;

/** A process's ids and multicast memberships. They are numbered across its channels, as an id can migrate. */
public final class IdTable {
    private static final int MOST_IDS = 1 << 20;

    final Handles ids = new Handles();
    final Handles memberships = new Handles();
    final PortTable ports;

    public IdTable(PortTable ports) {
        this.ports = ports;
    }

    public IntStream listeningPorts() {
        return ids.all(NativeId.class).stream()
                .filter(id -> id.phase == Phase.LISTENING)
                .mapToInt(id -> id.source.port());
    }

    boolean hasRoom() {
        return ids.size() < MOST_IDS;
    }

    void requireRoom() {
        Headroom.requireHeap();
        if (!hasRoom()) {
            throw new VerbsException(Errno.ENOMEM, "the process has " + MOST_IDS + " ids");
        }
    }

    NativeId get(int handle) {
        return ids.get(handle, NativeId.class, "a CM id");
    }
}
