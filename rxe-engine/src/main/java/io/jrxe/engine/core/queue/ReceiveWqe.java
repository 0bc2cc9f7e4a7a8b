package io.jrxe.engine.core.queue;

import io.jrxe.engine.core.memory.ScatterList;
import io.jrxe.verbs.Sge;
import java.util.List;

/** A posted receive. */
public final class ReceiveWqe {
    public final ScatterList memory = new ScatterList();
    public long wrId;

    public void set(long wrId, List<Sge> entries) {
        this.wrId = wrId;
        memory.set(entries);
    }
}
