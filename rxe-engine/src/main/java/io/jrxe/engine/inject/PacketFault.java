package io.jrxe.engine.inject;

import io.jrxe.engine.core.Link;
import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.Timeline;
import io.jrxe.engine.fault.FaultRule.Direction;
import io.jrxe.engine.rule.Action;
import io.jrxe.engine.rule.Key;
import io.jrxe.engine.rule.Rule;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.PacketView;
import java.util.ArrayDeque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** A rule that acts on packets, with those that it is keeping back. Several devices may share one. */
public final class PacketFault extends ActiveFault {
    private static final int MAX_KEPT_PACKETS = 16_384;
    private static final long DEFAULT_REORDER_WAIT_NANOS = 1_000_000;

    /** A receiver on a socket would take either flip for another IPv4 identification, and accept the damage. */
    private static final List<Integer> BITS_THAT_PASS_FOR_AN_IDENTIFICATION = List.of(1387, 14_678);

    private record Kept(Packet packet, Link next, long dueNanos) {}

    private final SplittableRandom random;
    private final ArrayDeque<Kept> kept = new ArrayDeque<>();
    private final Timeline.Timer releaseTimer;

    public PacketFault(
            Rule rule, Timeline timeline, DeviceNames names, SplittableRandom random, Consumer<Throwable> onFailure) {
        super(rule, timeline, names, random, onFailure);
        this.random = random;
        this.releaseTimer = timeline.newTimer(this::releaseNext);
    }

    @Override
    public int held() {
        return kept.size();
    }

    @Override
    public boolean releaseNext() {
        Kept oldest = kept.pollFirst();
        if (oldest == null) {
            return false;
        }
        scheduleRelease();
        release(oldest);
        return true;
    }

    @Override
    boolean chooses(Packet packet, Direction direction, IpAddress own) {
        boolean chosen = selector.chooses(packet, direction, own);
        if (chosen) {
            fired++;
        }
        return chosen;
    }

    /** Delayed packets keep their times, so that the end of a delay does not speed them up. */
    @Override
    void onEnd() {
        while (rule.action == Action.HOLD && !kept.isEmpty()) {
            releaseNext();
        }
    }

    /** Keeps a copy of the packet for {@code next}, unless too many are kept already. */
    boolean keep(Packet packet, Link next) {
        if (kept.size() == MAX_KEPT_PACKETS) {
            return false;
        }
        long due = rule.action == Action.HOLD
                ? Timeline.NEVER
                : timeline.now() + rule.number(Key.BY, DEFAULT_REORDER_WAIT_NANOS);
        noteKept(packet);
        kept.addLast(new Kept(packet.copy(), next, due));
        if (kept.size() == 1) {
            scheduleRelease();
        }
        return true;
    }

    /** A packet has gone on to {@code next}, so those that were waiting to be overtaken there may follow. */
    void onOvertaken(Link next) {
        if (rule.action == Action.REORDER && !kept.isEmpty()) {
            List<Kept> overtaken =
                    kept.stream().filter(waiting -> waiting.next == next).toList();
            kept.removeIf(waiting -> waiting.next == next);
            scheduleRelease();
            overtaken.forEach(this::release);
        }
    }

    void corrupt(Packet packet) {
        PacketView view = packet.view();
        if (packet.isWellFormed()) {
            // Any byte before the ICRC, except the BTH's fifth, which it does not cover.
            int index = random.nextInt(view.length() - Icrc.LENGTH - 1);
            int bit = Byte.SIZE * (index < 4 ? index : index + 1) + random.nextInt(Byte.SIZE);
            if (BITS_THAT_PASS_FOR_AN_IDENTIFICATION.contains(bit)) {
                bit ^= 1;
            }
            int at = view.offset() + bit / Byte.SIZE;
            view.buffer().put(at, (byte) (view.buffer().get(at) ^ (1 << (bit % Byte.SIZE))));
            packet.wrap(view.offset(), view.length());
        }
    }

    private void release(Kept waiting) {
        noteKept(waiting.packet);
        waiting.next.send(waiting.packet);
    }

    private void noteKept(Packet packet) {
        if (packet.sender != null) {
            packet.sender.onKept(packet, text);
        }
    }

    private void scheduleRelease() {
        if (kept.isEmpty() || rule.action == Action.HOLD) {
            releaseTimer.stop();
        } else {
            releaseTimer.startAt(kept.getFirst().dueNanos);
        }
    }
}
