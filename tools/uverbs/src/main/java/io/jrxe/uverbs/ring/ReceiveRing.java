package io.jrxe.uverbs.ring;

import io.jrxe.engine.core.queue.ForeignReceives;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.Sge;

/** The ring of {@code rxe_recv_wqe}s. Posting to it makes no call, so the engine looks when a packet needs a receive. */
public final class ReceiveRing implements ForeignReceives {
    private static final int SGE_COUNT = 28;
    private static final int SGES = 40;
    /** Stands for a scatter list that the program has overwritten. No region is that long, so the receive fails. */
    private static final Sge UNUSABLE = new Sge(-1, 0xFFFF_FFFFL, 0);

    private final int maxSge;
    private SharedRing ring;
    private int consumer;

    public ReceiveRing(SharedFile file, int leastEntries, int maxSge) {
        this.maxSge = maxSge;
        this.ring = new SharedRing(file, leastEntries, SGES + 16 * maxSge);
    }

    public SharedRing ring() {
        return ring;
    }

    public void resize(int leastEntries) {
        ring = ring.resized(leastEntries, consumer, available());
        consumer = 0;
    }

    @Override
    public int available() {
        return ring.wrap(ring.producer() - consumer);
    }

    @Override
    public RecvWr peek(int index) {
        int slot = ring.slot(consumer + index);
        long wrId = ring.bytes.getLong(slot);
        int count = ring.bytes.getInt(slot + SGE_COUNT);
        return count < 0 || count > maxSge
                ? RecvWr.of(wrId, UNUSABLE)
                : RecvWr.of(wrId, ring.scatterList(slot + SGES, count));
    }

    @Override
    public void remove() {
        ring.setConsumer(++consumer);
    }
}
