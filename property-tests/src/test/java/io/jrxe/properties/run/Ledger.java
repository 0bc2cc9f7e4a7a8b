package io.jrxe.properties.run;

import static io.jrxe.properties.model.Promise.COMPLETES_ONCE_AND_IN_ORDER;

import io.jrxe.properties.model.Outcome;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WorkCompletion;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A completion queue, with what the trace says that it holds. Every way of taking completions out must agree with that. */
public final class Ledger {
    public final CompletionQueue queue;

    private final int capacity;
    private final ArrayDeque<WorkCompletion> held = new ArrayDeque<>();

    public Ledger(Device device, int capacity) {
        this.capacity = capacity;
        queue = device.createCq(capacity);
    }

    public static boolean isReceive(WorkCompletion completion) {
        return completion.opcode() == WcOpcode.RECV || completion.opcode() == WcOpcode.RECV_RDMA_WITH_IMM;
    }

    public void add(WorkCompletion traced) {
        held.addLast(traced);
    }

    /** Returns whether the queue held anything meanwhile. */
    public boolean resize() {
        poll(held.size() / 2);
        if (held.size() > 1) {
            Calls.requireRefusal(
                    Errno.EINVAL, "shrinking a CQ below its completions", () -> queue.resize(held.size() - 1));
        }
        for (int size : List.of(Math.max(1, held.size()), capacity)) {
            queue.resize(size);
            COMPLETES_ONCE_AND_IN_ORDER.require(
                    queue.capacity() == size, "a CQ resized to %d holds %d", size, queue.capacity());
        }
        return !held.isEmpty();
    }

    /** The helper must take this QP's completions of one kind, and leave all others. */
    public void drain(QueuePair qp, boolean receives) {
        List<WorkCompletion> taken = receives ? qp.drainReceiveQueue() : qp.drainSendQueue();
        Predicate<WorkCompletion> due =
                completion -> completion.qpNumber() == qp.qpNumber() && isReceive(completion) == receives;
        requireSame(taken.stream(), held.stream().filter(due));
        held.removeIf(due);
    }

    /** For the end of a run only, since polling an empty queue moves the clock. */
    public void pollAll() {
        poll(held.size());
        requireSame(queue.poll().stream(), Stream.of());
    }

    private void poll(int count) {
        for (int i = 0; i < count; i++) {
            requireSame(queue.poll().stream(), Stream.of(held.removeFirst()));
        }
    }

    private static void requireSame(Stream<WorkCompletion> taken, Stream<WorkCompletion> traced) {
        List<Outcome> actual = taken.map(Outcome::of).toList();
        List<Outcome> due = traced.map(Outcome::of).toList();
        COMPLETES_ONCE_AND_IN_ORDER.require(actual.equals(due), "a CQ gave %s, but was traced to hold %s", actual, due);
    }
}
