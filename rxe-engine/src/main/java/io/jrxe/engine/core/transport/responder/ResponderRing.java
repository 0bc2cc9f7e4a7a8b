package io.jrxe.engine.core.transport.responder;

import io.jrxe.engine.core.transport.qp.Qp;
import io.jrxe.engine.trace.TraceEvent.SlotChanged.Change;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.ResponderResources;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WrOpcode;
import io.jrxe.wire.Psn;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The responder resources: exactly {@code max_dest_rd_atomic} slots, holding the newest READs and atomics.
 *
 * <p>Everything here goes by that one number. {@code max_rd_atomic} limits this QP's own requester, says nothing about
 * the peer's, and is not even set while the QP answers in RTR.
 *
 * <p>Nothing acknowledges a response, so the responder never learns that a slot is finished with. It relies on the
 * peer's promise to keep no more requests outstanding than there are slots, and gives each new one the oldest slot. A
 * broken promise shows only if that slot is still busy, or later, when a retry finds its slot gone.
 */
public final class ResponderRing {
    /** No requester can be told to keep more outstanding: the connection manager's field has eight bits. */
    private static final int MAX_OVERWRITTEN = 256;

    private final Qp qp;
    private ResponderSlot[] slots = {};
    private int oldest;
    private int used;

    /** Responses leave in order, so the busy slots are the newest ones. */
    private int busy;

    private int replaying;

    /** Linux answers each request before it reads the next, so a slot that it overwrites has still been answered once. */
    private final ArrayDeque<ResponderSlot> overwritten = new ArrayDeque<>(0);

    ResponderRing(Qp qp) {
        this.qp = qp;
    }

    /** Keeps the newest entries that fit. The peer may be sending meanwhile, as SQD drains only our own requests. */
    public void resize(int maxDestRdAtomic) {
        if (maxDestRdAtomic == slots.length) {
            return;
        }
        if (maxDestRdAtomic < busy) {
            throw new VerbsException(
                    Errno.EBUSY,
                    "max_dest_rd_atomic " + maxDestRdAtomic + " is below the " + busy
                            + " requests still being answered");
        }
        while (used > maxDestRdAtomic) {
            freeOldest();
        }
        ResponderSlot[] resized = new ResponderSlot[maxDestRdAtomic];
        Arrays.setAll(resized, age -> age < used ? slotAt(age) : new ResponderSlot());
        slots = resized;
        oldest = 0;
    }

    int capacity() {
        return slots.length;
    }

    boolean hasRoom() {
        return busy < slots.length || (mayOverwrite() && overwritten.size() < MAX_OVERWRITTEN);
    }

    boolean mayOverwrite() {
        return slots.length > 0 && qp.profile.overwritesBusySlot;
    }

    /** Gives a new request a slot. There must be {@linkplain #hasRoom room}. */
    ResponderSlot take(InboundMessage request, long psn, int packets, int msn) {
        if (used == slots.length) {
            freeOldest();
        }
        ResponderSlot slot = slotAt(used++);
        slot.fill(request, psn, packets, msn);
        busy++;
        trace(used - 1, Change.TAKEN);
        return slot;
    }

    public boolean canReplay(long psn) {
        return ageOf(psn) >= 0;
    }

    /** The slot whose response includes this PSN, if it has not been reused. */
    @Nullable
    ResponderSlot find(long psn) {
        int age = ageOf(psn);
        return age < 0 ? null : slotAt(age);
    }

    void replay(ResponderSlot slot, long psn, long bytes) {
        if (!slot.isReplaying()) {
            replaying++;
        }
        slot.startReplay(psn, bytes, qp.mtu());
        trace(ageOf(psn), Change.REPLAYED);
    }

    void abandonReplay(ResponderSlot slot) {
        if (slot.isReplaying()) {
            slot.abandonReplay();
            replaying--;
        }
    }

    boolean owesResponse() {
        return busy > 0 || replaying > 0 || !overwritten.isEmpty();
    }

    IntStream keysOwed() {
        return Stream.concat(Stream.of(slots), overwritten.stream())
                .filter(slot -> slot.isBusy() && slot.length > 0)
                .mapToInt(slot -> slot.key);
    }

    /** The oldest slot with something to send, so that responses leave in PSN order. One must be owed. */
    ResponderSlot nextToAnswer() {
        if (!overwritten.isEmpty()) {
            return overwritten.getFirst();
        }
        int age = replaying > 0 ? 0 : used - busy;
        while (!slotAt(age).isBusy() && !slotAt(age).isReplaying()) {
            age++;
        }
        return slotAt(age);
    }

    /** Notes that the next packet of {@link #nextToAnswer} has left. */
    void onPacketSent(ResponderSlot slot) {
        boolean wasBusy = slot.isBusy();
        boolean wasReplaying = slot.isReplaying();
        slot.onPacketSent(qp.mtu());
        if (wasReplaying && !slot.isReplaying()) {
            replaying--;
        }
        if (wasBusy && !slot.isBusy()) {
            if (overwritten.pollFirst() == null) {
                trace(used - busy, Change.KEPT);
                busy--;
            }
        }
    }

    public ResponderResources snapshot() {
        List<ResponderResources.Slot> inUse = new ArrayList<>();
        for (int age = 0; age < used; age++) {
            ResponderSlot slot = slotAt(age);
            WrOpcode opcode = switch (slot.operation) {
                case COMPARE_SWAP -> WrOpcode.ATOMIC_CMP_AND_SWP;
                case FETCH_ADD -> WrOpcode.ATOMIC_FETCH_AND_ADD;
                case FLUSH -> WrOpcode.FLUSH;
                case ATOMIC_WRITE -> WrOpcode.ATOMIC_WRITE;
                default -> WrOpcode.RDMA_READ;
            };
            inUse.add(new ResponderResources.Slot(
                    indexAt(age), opcode, Psn.of(slot.firstPsn), slot.packets, slot.isBusy()));
        }
        return new ResponderResources(slots.length, inUse);
    }

    private void freeOldest() {
        ResponderSlot slot = slots[oldest];
        trace(0, Change.FREED);
        abandonReplay(slot);
        if (slot.isBusy()) {
            overwritten.addLast(slot);
            slots[oldest] = new ResponderSlot();
            busy--;
        }
        oldest = indexAt(1);
        used--;
    }

    private int ageOf(long psn) {
        int age = used - 1;
        while (age >= 0 && !slotAt(age).covers(psn)) {
            age--;
        }
        return age;
    }

    /** Age 0 is the oldest entry. */
    private ResponderSlot slotAt(int age) {
        return slots[indexAt(age)];
    }

    private int indexAt(int age) {
        return (oldest + age) % slots.length;
    }

    private void trace(int age, Change change) {
        qp.traceSlot(indexAt(age), change, slotAt(age).firstPsn);
    }
}
