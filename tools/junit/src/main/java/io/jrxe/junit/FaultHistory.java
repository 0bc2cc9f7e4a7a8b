package io.jrxe.junit;

import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.PacketText;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Each fault that has struck, with the events around its first and its latest strike, however long the test goes on. */
final class FaultHistory {
    /** How many events are kept on each side of a strike. */
    static final int AROUND = 64;

    private static final int MAX_FAULTS = 32;

    /** Switches lose packets unasked, and must leave room for what the test injects. */
    private static final int MAX_NETWORK_LOSSES = 8;

    /** One time that a fault struck. Its events go on growing for a while. */
    record Strike(Numbered at, List<Numbered> events) {}

    private static final class Fault {
        final Strike first;
        Strike latest;
        long count = 1;

        Fault(Strike first) {
            this.first = first;
            this.latest = first;
        }

        Stream<Strike> strikes() {
            return count == 1 ? Stream.of(first) : Stream.of(first, latest);
        }
    }

    private final ArrayDeque<Numbered> recent = new ArrayDeque<>();
    private final Map<String, Fault> faults = new LinkedHashMap<>();
    private int networkLosses;
    private long unlisted;

    void add(Numbered next) {
        for (Fault fault : faults.values()) {
            extend(fault.first, next);
            if (fault.count > 1) {
                extend(fault.latest, next);
            }
        }
        TraceLog.addBounded(recent, next, AROUND + 1);
        nameOf(next.event()).ifPresent(name -> onStrike(name, next));
    }

    /** The first strikes in their order, and then the latest ones. */
    List<Strike> strikes() {
        return Stream.concat(
                        faults.values().stream().map(fault -> fault.first),
                        faults.values().stream()
                                .flatMap(fault -> fault.strikes().skip(1)))
                .toList();
    }

    /** One line for each fault. */
    String describe() {
        StringBuilder text = new StringBuilder();
        faults.forEach((name, fault) -> {
            text.append(name)
                    .append(fault.count == 1 ? " at " : " " + fault.count + " times, first at ")
                    .append(describe(fault.first.at.event()));
            if (fault.count > 1) {
                text.append(", last at ").append(describe(fault.latest.at.event()));
            }
            text.append('\n');
        });
        return text + (unlisted > 0 ? "other faults struck " + unlisted + " times\n" : "");
    }

    /** What the event tells of, if that is a fault. */
    static Optional<String> nameOf(TraceEvent event) {
        if (event instanceof TraceEvent.FaultInjected fault) {
            return Optional.of("the fault rule '" + fault.rule() + "' acted");
        }
        if (event instanceof TraceEvent.LostInNetwork lost) {
            return Optional.of(lost.place() + " lost a packet (" + lost.cause() + ")");
        }
        return event instanceof TraceEvent.NetworkChanged || event instanceof HostChanged
                ? Optional.of(event.device() + " " + event.describe())
                : Optional.empty();
    }

    private void onStrike(String name, Numbered at) {
        Fault fault = faults.get(name);
        boolean unasked = at.event() instanceof TraceEvent.LostInNetwork;
        if (fault != null) {
            fault.count++;
            fault.latest = new Strike(at, new ArrayList<>(recent));
        } else if (faults.size() == MAX_FAULTS || (unasked && networkLosses == MAX_NETWORK_LOSSES)) {
            unlisted++;
        } else {
            networkLosses += unasked ? 1 : 0;
            faults.put(name, new Fault(new Strike(at, new ArrayList<>(recent))));
        }
    }

    private static void extend(Strike strike, Numbered next) {
        if (next.number() - strike.at.number() <= AROUND) {
            strike.events.add(next);
        }
    }

    private static String describe(TraceEvent event) {
        String time = BigDecimal.valueOf(event.timeNanos(), 3).toPlainString() + " us";
        if (event instanceof TraceEvent.FaultInjected fault) {
            return time + " on " + event.device()
                    + fault.datagram().map(packet -> " (" + brief(packet) + ")").orElse("");
        }
        return event instanceof TraceEvent.LostInNetwork lost
                ? time + " (" + brief(lost.datagram()) + " from " + event.device() + ")"
                : time;
    }

    private static String brief(Datagram packet) {
        return packet.isWellFormed() ? PacketText.brief(packet.view()) : "a malformed packet";
    }
}
