package io.jrxe.cli.pingpong;

import io.jrxe.cli.device.TestData;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WorkCompletion;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;

/**
 * The exchange itself. On each QP, an end sends when its last message is complete and the other's has come. The rounds
 * are counted over all QPs together, as in {@code ibv_srq_pingpong}.
 */
final class PingpongLoop {
    private static final long SEND_ID = -1;

    private final PingpongQps transport;
    private final boolean client;
    private final boolean check;
    private final Map<Integer, Lane> lanes = new LinkedHashMap<>();
    private final List<ByteBuffer> inboxes = new ArrayList<>();
    private final List<RecvWr> receives = new ArrayList<>();
    private int unsent;

    /** One QP's part. */
    private static final class Lane {
        final int index;
        final QueuePair qp;
        final ByteBuffer outgoing;
        final SendWr send;
        int posted;
        int completed;
        int received;

        Lane(int index, QueuePair qp, int size) {
            this.index = index;
            this.qp = qp;
            this.outgoing = TestData.allocate(size);
            this.send = SendWr.send(SEND_ID, qp.pd().regMr(outgoing).sge()).signaled();
        }
    }

    /** Posts the receives. They share one buffer, unless messages that are to be checked can arrive side by side. */
    PingpongLoop(
            ProtectionDomain pd, PingpongQps transport, int size, int receiveDepth, boolean client, boolean check) {
        this.transport = transport;
        this.client = client;
        this.check = check;
        for (QueuePair qp : transport.qps()) {
            lanes.put(qp.qpNumber(), new Lane(lanes.size(), qp, size));
        }
        int buffers = check && lanes.size() > 1 ? receiveDepth : 1;
        int room = transport.headerLength() + size;
        ByteBuffer memory = TestData.allocate((long) buffers * room);
        MemoryRegion region = pd.regMr(memory, Access.LOCAL_WRITE);
        for (int i = 0; i < buffers; i++) {
            inboxes.add(memory.slice(i * room + transport.headerLength(), size));
            receives.add(RecvWr.of(i, region.sge((long) i * room, room)));
        }
        for (int i = 0; i < receiveDepth; i++) {
            transport.postReceive(receives.get(i % buffers));
        }
    }

    /** {@code next} waits for a completion, and is told how many messages have come so far. */
    void play(int rounds, Messages messages, IntFunction<WorkCompletion> next) {
        unsent = rounds;
        lanes.values().forEach(lane -> sendIfDue(lane, messages));
        for (int completed = 0, received = 0; completed < rounds || received < rounds; ) {
            WorkCompletion completion = next.apply(received);
            Lane lane = Objects.requireNonNull(lanes.get(completion.qpNumber()));
            if (completion.wrId() == SEND_ID) {
                lane.completed++;
                completed++;
            } else {
                int buffer = (int) completion.wrId();
                if (check) {
                    int length = (int) completion.byteLength() - transport.headerLength();
                    messages.check(
                            lane.index, lane.received, inboxes.get(buffer).slice(0, length));
                }
                lane.received++;
                received++;
                transport.postReceive(receives.get(buffer));
            }
            sendIfDue(lane, messages);
        }
    }

    private void sendIfDue(Lane lane, Messages messages) {
        boolean ourTurn = client ? lane.received >= lane.posted : lane.received > lane.posted;
        if (ourTurn && lane.completed == lane.posted && unsent > 0) {
            unsent--;
            messages.fill(lane.outgoing, lane.index, lane.posted++);
            transport.postSend(lane.qp, lane.send);
        }
    }
}
