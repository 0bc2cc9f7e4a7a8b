package io.jrxe.learn.story;

import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.script.recording.Snapshot;
import io.jrxe.script.recording.Step;
import io.jrxe.verbs.ResponderResources;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A responder ring as a reader sees it. */
public final class RingSlots {
    /** A ring with more slots is large. */
    public static final int MOST_SHOWN = 8;

    /**
     * One slot, or all that are left out of a large ring.
     *
     * @param holds such as "READ psn=3", or empty
     * @param state busy, kept, replayed or free; or how many are left out
     * @param touched whether it changed in this step
     */
    public record Slot(String holds, String state, boolean touched) {}

    private RingSlots() {}

    /** A small ring in the order of its places. Of a large one, the newest requests and a count of the rest. */
    public static List<Slot> of(Step step, Snapshot.Qp qp) {
        ResponderResources ring = qp.ring();
        List<ResponderResources.Slot> used = ring.slots();
        List<Slot> slots = new ArrayList<>();
        if (ring.capacity() <= MOST_SHOWN) {
            for (int i = 0; i < ring.capacity(); i++) {
                slots.add(new Slot("", "free", false));
            }
            used.forEach(slot -> slots.set(slot.index(), describe(step, qp, slot)));
            return slots;
        }
        int older = Math.max(0, used.size() - MOST_SHOWN);
        if (older > 0) {
            slots.add(new Slot("", older + " older", false));
        }
        used.subList(older, used.size()).forEach(slot -> slots.add(describe(step, qp, slot)));
        if (used.size() < ring.capacity()) {
            slots.add(new Slot("", (ring.capacity() - used.size()) + " free", false));
        }
        return slots;
    }

    private static Slot describe(Step step, Snapshot.Qp qp, ResponderResources.Slot slot) {
        Optional<TraceEvent.SlotChanged.Change> change = step.events().stream()
                .filter(event -> event instanceof TraceEvent.SlotChanged
                        && event.device().equals(qp.node()))
                .map(TraceEvent.SlotChanged.class::cast)
                .filter(event -> event.qpNumber() == qp.number() && event.slot() == slot.index())
                .map(TraceEvent.SlotChanged::change)
                .reduce((earlier, later) -> later);
        String operation = switch (slot.opcode()) {
            case RDMA_READ -> "READ";
            case ATOMIC_FETCH_AND_ADD -> "FETCH_ADD";
            case ATOMIC_CMP_AND_SWP -> "COMPARE_SWAP";
            default -> slot.opcode().name();
        };
        boolean replayed = change.equals(Optional.of(TraceEvent.SlotChanged.Change.REPLAYED));
        return new Slot(
                operation + " psn=" + slot.psn(),
                slot.busy() ? "busy" : replayed ? "replayed" : "kept",
                change.isPresent());
    }
}
