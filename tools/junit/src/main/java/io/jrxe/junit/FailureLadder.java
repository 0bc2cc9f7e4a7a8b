package io.jrxe.junit;

import io.jrxe.engine.trace.Ladder;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.verbs.Counter;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.IpAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Draws a failed test: the rows around its faults, and its last rows. */
final class FailureLadder {
    private static final int LAST_ROWS = 40;

    /** The row of a lost packet takes three events. */
    static final int LAST_EVENTS = 3 * LAST_ROWS;

    private static final int MAX_STRIKES = 4;
    private static final int BEFORE_STRIKE = 4;
    private static final int AFTER_STRIKE = 12;
    private static final int MAX_RAILS = 5;

    private final Map<IpAddress, String> names;
    private final Map<Long, Numbered> chosen = new TreeMap<>();
    private final Set<IpAddress> devices = new LinkedHashSet<>();

    private FailureLadder(Map<IpAddress, String> names) {
        this.names = names;
    }

    static String draw(Map<IpAddress, String> names, List<FaultHistory.Strike> strikes, Deque<Numbered> last) {
        FailureLadder ladder = new FailureLadder(names);
        List<Numbered> byImportance = new ArrayList<>();
        for (FaultHistory.Strike strike : strikes.subList(0, Math.min(MAX_STRIKES, strikes.size()))) {
            long at = strike.at().number();
            byImportance.add(0, strike.at());
            strike.events().stream()
                    .filter(event -> event.number() >= at - BEFORE_STRIKE && event.number() <= at + AFTER_STRIKE)
                    .forEach(byImportance::add);
        }
        int rows = 0;
        for (Iterator<Numbered> newestFirst = last.descendingIterator(); newestFirst.hasNext() && rows < LAST_ROWS; ) {
            Numbered next = newestFirst.next();
            byImportance.add(next);
            rows += onlyMarksALoss(next.event()) ? 0 : 1;
        }
        byImportance.forEach(ladder::choose);
        return ladder.draw();
    }

    private void choose(Numbered event) {
        chosen.put(event.number(), event);
        devices.addAll(endsOf(event.event()));
    }

    private String draw() {
        // A ladder has two rails at least, even if a device only talks to itself.
        List<IpAddress> drawn = Stream.concat(
                        devices.stream(), devices.size() < 2 ? names.keySet().stream() : Stream.empty())
                .distinct()
                .limit(devices.size() < 2 ? 2 : MAX_RAILS)
                .sorted(Comparator.comparingLong(IpAddress::low))
                .toList();
        Map<String, IpAddress> rails = new LinkedHashMap<>();
        drawn.forEach(address -> rails.put(names.getOrDefault(address, address.toString()), address));
        if (rails.size() < 2) {
            rails.put("", IpAddress.ipv4(0));
        }
        Ladder ladder = new Ladder(rails, Integer.MAX_VALUE);
        Numbered previous = null;
        for (Numbered next : chosen.values()) {
            if (next.number() > (previous == null ? 0 : previous.number()) + 1) {
                long packets = next.packetsBefore() - (previous == null ? 0 : packetsThrough(previous));
                ladder.remark(
                        packets == 0
                                ? "some rows left out"
                                : packets + (packets == 1 ? " packet" : " packets") + " left out");
            }
            previous = next;
            TraceEvent event = next.event();
            if (event instanceof HostChanged) {
                ladder.remark(event.device() + " " + event.describe());
            } else if (drawn.containsAll(endsOf(event))) {
                ladder.onEvent(event);
            }
        }
        return ladder + (drawn.containsAll(devices) ? "" : "packets of other devices are only in the capture\n");
    }

    private static boolean onlyMarksALoss(TraceEvent event) {
        return (event instanceof TraceEvent.FaultInjected fault && fault.rule().matches("(drop|partition).*"))
                || (event instanceof TraceEvent.PacketDropped dropped && dropped.reason() == Counter.DROP_BY_RULE);
    }

    private static long packetsThrough(Numbered event) {
        return event.packetsBefore() + (event.event() instanceof TraceEvent.PacketSent ? 1 : 0);
    }

    private static List<IpAddress> endsOf(TraceEvent event) {
        return packetOf(event).stream()
                .flatMap(packet ->
                        Stream.of(packet.flow().source(), packet.flow().destination()))
                .toList();
    }

    private static Optional<Datagram> packetOf(TraceEvent event) {
        if (event instanceof TraceEvent.PacketSent sent) {
            return Optional.of(sent.datagram());
        }
        if (event instanceof TraceEvent.PacketDropped dropped) {
            return Optional.of(dropped.datagram());
        }
        if (event instanceof TraceEvent.LostInNetwork lost) {
            return Optional.of(lost.datagram());
        }
        return event instanceof TraceEvent.FaultInjected fault ? fault.datagram() : Optional.empty();
    }
}
