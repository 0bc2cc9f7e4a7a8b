package io.jrxe.lab.file;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.topology.SwitchedNetwork;
import io.jrxe.engine.topology.Topology;
import io.jrxe.lab.Event;
import io.jrxe.lab.file.Value.Fields;
import io.jrxe.text.Spelling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the events of a lab file. */
final class EventReader {
    private static final int MAX_EVENTS = 4096;

    /** An event, and the number of the item in the file that it comes from. */
    private record Step(Event event, int item, boolean endsFor) {}

    private record Trouble(boolean isStorm, String target) {}

    private final SwitchedNetwork rehearsal;
    private final Set<String> names = new LinkedHashSet<>();
    private final List<Step> steps = new ArrayList<>();

    private EventReader(SwitchedNetwork rehearsal) {
        this.rehearsal = rehearsal;
        names.addAll(rehearsal.topology().switches().keySet());
        names.addAll(rehearsal.topology().groups().keySet());
        names.addAll(rehearsal.topology().hosts());
    }

    /** The events in the order of their times. */
    static List<Event> read(List<Value> items, Topology topology) {
        if (items.isEmpty()) {
            return List.of();
        }
        if (items.size() > MAX_EVENTS) {
            throw items.get(MAX_EVENTS).mistake("there can be at most " + MAX_EVENTS + " events");
        }
        // Only a network knows the names of its ports, so each event is booked on one, whose time never passes.
        try (InProcessFabric fabric = InProcessFabric.virtualTime()) {
            EventReader reader = new EventReader(fabric.build(topology));
            items.forEach(reader::add);
            return reader.withOverlapsJoined();
        }
    }

    private void add(Value item) {
        Fields fields = item.fields("at", "fail", "restore", "pause-storm", "for");
        String action = fields.oneOf("fail", "restore", "pause-storm")
                .orElseThrow(() -> item.mistake("an event needs 'fail', 'restore' or 'pause-storm'"));
        fields.oneOf("restore", "for");
        Event.Kind kind = switch (action) {
            case "fail" -> Event.Kind.FAIL;
            case "restore" -> Event.Kind.RESTORE;
            default -> Event.Kind.BEGIN_PAUSE_STORM;
        };
        Event event = fields.get(action).as(target -> {
            if (!target.contains(":") && !target.contains("/") && !names.contains(target)) {
                throw new IllegalArgumentException(
                        "there is no switch or host '" + target + "'" + Spelling.hint(target, names));
            }
            Event tried = new Event(fields.get("at").time(), kind, target);
            tried.applyTo(rehearsal, Duration.ofSeconds(1));
            return tried;
        });
        int number = steps.size();
        steps.add(new Step(event, number, false));
        Event.Kind ending = kind == Event.Kind.FAIL ? Event.Kind.RESTORE : Event.Kind.END_PAUSE_STORM;
        fields.find("for")
                .map(span -> new Event(event.at().plus(span.time()), ending, event.target()))
                .ifPresent(end -> steps.add(new Step(end, number, true)));
    }

    /** The end of a short trouble must not end a longer one of the same part. */
    private List<Event> withOverlapsJoined() {
        steps.sort(Comparator.comparing(step -> step.event.at()));
        Map<Trouble, Set<Integer>> causesByTrouble = new HashMap<>();
        List<Event> events = new ArrayList<>();
        for (Step step : steps) {
            Event.Kind kind = step.event.kind();
            boolean isStorm = kind == Event.Kind.BEGIN_PAUSE_STORM || kind == Event.Kind.END_PAUSE_STORM;
            Set<Integer> causes =
                    causesByTrouble.computeIfAbsent(new Trouble(isStorm, step.event.target()), key -> new HashSet<>());
            if (step.endsFor) {
                causes.remove(step.item);
            } else if (kind == Event.Kind.RESTORE) {
                causes.clear();
            } else {
                causes.add(step.item);
            }
            if (!step.endsFor || causes.isEmpty()) {
                events.add(step.event);
            }
        }
        return events;
    }
}
