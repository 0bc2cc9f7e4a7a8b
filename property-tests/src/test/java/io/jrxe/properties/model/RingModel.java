package io.jrxe.properties.model;

import static io.jrxe.properties.model.Promise.RING_HOLDS_THE_NEWEST_IRD;

import io.jrxe.verbs.ResponderResources;
import java.util.ArrayDeque;
import java.util.List;

/** A responder's ring as a plain queue: the newest READs and atomics executed, and at most IRD of them. */
public final class RingModel {
    private final Direction direction;
    private final ArrayDeque<Integer> psns = new ArrayDeque<>();
    private int seen;

    public RingModel(Direction direction) {
        this.direction = direction;
    }

    /** Must be called just before every change of IRD, and may be called at any other time. */
    public void check(ResponderResources ring) {
        int ird = direction.responder.depths.ird();
        for (; seen < direction.requestsBefore(direction.executedPsns); seen++) {
            Request request = direction.requests.get(seen);
            if (request.verb.takesSlot()) {
                psns.addLast(request.firstPsn);
            }
        }
        while (psns.size() > ird) {
            psns.removeFirst();
        }
        RING_HOLDS_THE_NEWEST_IRD.require(
                ring.capacity() == ird, "%s has IRD %d, but %d slots", direction.responder, ird, ring.capacity());
        List<Integer> held = ring.slots().stream()
                .map(slot -> direction.relative(slot.psn()))
                .toList();
        RING_HOLDS_THE_NEWEST_IRD.require(
                held.equals(List.copyOf(psns)),
                "%s has IRD %d and remembers the requests at PSN offsets %s, not %s",
                direction.responder,
                ird,
                held,
                psns);
    }
}
