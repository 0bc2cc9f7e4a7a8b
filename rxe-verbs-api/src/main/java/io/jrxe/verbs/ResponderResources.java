package io.jrxe.verbs;

import java.util.List;

/**
 * A QP's responder ring at one instant: the READs and atomics that it is answering, or could answer again.
 *
 * @param capacity the number of slots, which is {@code max_dest_rd_atomic}
 * @param slots those in use, oldest first
 */
public record ResponderResources(int capacity, List<Slot> slots) {
    /**
     * One remembered request.
     *
     * @param index its place in the ring
     * @param packets the PSNs that its response uses, from {@code psn}
     * @param busy true until the response has left in full once; after that it is kept for replay
     */
    public record Slot(int index, WrOpcode opcode, int psn, int packets, boolean busy) {}

    public ResponderResources {
        slots = List.copyOf(slots);
    }

    public int busy() {
        return (int) slots.stream().filter(Slot::busy).count();
    }
}
