package io.jrxe.engine.core.queue;

import io.jrxe.engine.core.memory.ScatterList;
import io.jrxe.verbs.Sge;
import java.util.List;

/** A posted receive. */
public final class ReceiveWqe {
    public final ScatterList memory;
    public long wrId;

    public ReceiveWqe() {
        this(true);
    }

    public ReceiveWqe(boolean checksWholeSges) {
        memory = new ScatterList(checksWholeSges);
    }

    public void set(long wrId, List<Sge> entries) {
        this.wrId = wrId;
        memory.set(entries);
    }
}
