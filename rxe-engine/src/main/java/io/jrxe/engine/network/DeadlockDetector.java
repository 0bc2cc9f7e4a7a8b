package io.jrxe.engine.network;

import static io.jrxe.engine.topology.SwitchOptions.PRIORITIES;

import io.jrxe.engine.core.Timeline;
import io.jrxe.engine.topology.Deadlock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Finds pauses that can never end. It goes by what is in the queues and not by time, so a long pause is no deadlock.
 *
 * <p>Suppose that every paused queue between two switches is stuck. A pause that would end once all other queues had drained
 * is not stuck after all. Take those out until none is left to take: each that remains waits for another that remains.
 */
final class DeadlockDetector {
    private static final long INTERVAL_NANOS = 1_000_000;
    private static final int MAX_REPORTS = 1024;

    final List<Deadlock> found = new ArrayList<>();

    private final Timeline timeline;
    private final Timeline.Timer inspection;

    /** The ports that may be pausing another switch. */
    private final Set<EthernetPort> pausing = new LinkedHashSet<>();

    private record Lane(EthernetPort port, int priority) {}

    /** The paused queues of the rings that have been reported and still stand. */
    private final Set<Lane> reported = new HashSet<>();

    DeadlockDetector(Timeline timeline) {
        this.timeline = timeline;
        this.inspection = timeline.newTimer(this::inspect);
    }

    /** The port has sent a pause. */
    void watch(EthernetPort port) {
        if (port.owner instanceof QueueingSwitch && port.peer.owner instanceof QueueingSwitch) {
            pausing.add(port);
            if (!inspection.isRunning()) {
                inspection.start(INTERVAL_NANOS);
            }
        }
    }

    private void inspect() {
        Set<Lane> stuck = new LinkedHashSet<>();
        pausing.removeIf(port -> !port.flowControl.isPausingAny());
        for (EthernetPort port : pausing) {
            for (int priority = 0; priority < PRIORITIES; priority++) {
                if (port.flowControl.holdsNeighbour(priority)) {
                    stuck.add(new Lane(port.peer, priority));
                }
            }
        }
        Map<Lane, Map<Lane, Long>> contents = new HashMap<>();
        stuck.forEach(queue -> contents.put(queue, bytesByUpstreamQueue(queue)));
        Map<Lane, Lane> waitsFor = new HashMap<>();
        boolean shrank = true;
        while (shrank) {
            shrank = dropThoseThatCanResume(stuck, contents, waitsFor);
        }
        reported.retainAll(stuck);
        Set<Lane> visited = new HashSet<>();
        stuck.forEach(start -> reportRingFrom(start, waitsFor, visited));
        if (!pausing.isEmpty()) {
            inspection.start(INTERVAL_NANOS); // on a slow link, the pause's renewal is too far off to wait for
        }
    }

    /** A packet is charged to the pause that holds the queue which it came from. */
    private static Map<Lane, Long> bytesByUpstreamQueue(Lane queue) {
        Map<Lane, Long> bytes = new LinkedHashMap<>();
        for (Frame frame = queue.port.queue(queue.priority).first; frame != null; frame = frame.next) {
            Lane upstream = new Lane(Objects.requireNonNull(frame.account).ingress.peer, queue.priority);
            bytes.merge(upstream, (long) frame.size, Long::sum);
        }
        return bytes;
    }

    private static boolean dropThoseThatCanResume(
            Set<Lane> stuck, Map<Lane, Map<Lane, Long>> contents, Map<Lane, Lane> waitsFor) {
        Map<Lane, Long> left = new HashMap<>();
        for (Lane queue : stuck) {
            Objects.requireNonNull(contents.get(queue)).forEach((upstream, bytes) -> {
                left.merge(upstream, bytes, Long::sum);
                waitsFor.put(upstream, queue);
            });
        }
        Map<SharedBuffer, Long> used = new HashMap<>();
        left.forEach((upstream, bytes) -> {
            SharedBuffer buffer = bufferBeyond(upstream);
            long shared = Math.min(bytes, buffer.account(upstream.port.peer, upstream.priority).shared);
            used.merge(buffer, shared, Long::sum);
        });
        return stuck.removeIf(queue -> bufferBeyond(queue)
                .wouldResume(
                        queue.port.peer,
                        queue.priority,
                        left.getOrDefault(queue, 0L),
                        used.getOrDefault(bufferBeyond(queue), 0L)));
    }

    private static SharedBuffer bufferBeyond(Lane queue) {
        return ((QueueingSwitch) queue.port.peer.owner).buffer;
    }

    private void reportRingFrom(Lane start, Map<Lane, Lane> waitsFor, Set<Lane> visited) {
        List<Lane> walk = new ArrayList<>();
        Lane at = start;
        while (visited.add(at)) {
            walk.add(at);
            at = Objects.requireNonNull(waitsFor.get(at));
        }
        int entry = walk.indexOf(at);
        if (entry < 0) {
            return;
        }
        List<Lane> ring = walk.subList(entry, walk.size());
        if (ring.stream().noneMatch(reported::contains) && found.size() < MAX_REPORTS) {
            reported.addAll(ring);
            List<String> names =
                    new ArrayList<>(ring.stream().map(lane -> lane.port.name()).toList());
            Collections.rotate(names, -names.indexOf(Collections.min(names, Comparator.naturalOrder())));
            found.add(new Deadlock(timeline.now(), at.priority, names));
        }
    }
}
