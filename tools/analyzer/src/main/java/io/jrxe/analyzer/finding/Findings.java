package io.jrxe.analyzer.finding;

import io.jrxe.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Collects occurrences, and makes one finding of each kind. */
public final class Findings {
    /** For each severity, so that a flood of notes cannot hide an error. */
    private static final int MAX_KINDS = 5_000;

    private static final int MAX_LISTED = 100;

    /** The connection that a direction ended up in, and which of its two directions it is. */
    public record Place(int connection, int direction) {}

    private final Map<Occurrence.Kind, Group> groups = new LinkedHashMap<>();
    private final Map<Severity, Integer> kinds = new EnumMap<>(Severity.class);
    private final Set<Integer> directions = new HashSet<>();
    private long omitted;

    public void add(Occurrence occurrence) {
        Group group = groups.get(occurrence.kind);
        if (group == null) {
            if (kinds.getOrDefault(occurrence.kind.severity(), 0) == MAX_KINDS) {
                omitted++;
                return;
            }
            kinds.merge(occurrence.kind.severity(), 1, Integer::sum);
            group = new Group(occurrence);
            groups.put(occurrence.kind, group);
            directions.add(occurrence.kind.direction());
        }
        group.count++;
        if (group.psns.size() < MAX_LISTED && occurrence.psn >= 0) {
            group.psns.add(occurrence.psn);
        }
        if (group.losses.size() < MAX_LISTED && occurrence.loss != null) {
            group.losses.add(occurrence.loss);
        }
        group.absorb(occurrence);
    }

    /** Whether this would be a repeat, and so needs no text. Worth asking for what can strike every packet. */
    public boolean knows(Occurrence occurrence) {
        return groups.containsKey(occurrence.kind);
    }

    /** Adds evidence and cost to an earlier occurrence of the same kind, without counting a repeat. */
    public void amend(Occurrence occurrence) {
        Group group = groups.get(occurrence.kind);
        if (group != null) {
            group.absorb(occurrence);
        }
    }

    public boolean concern(int direction) {
        return directions.contains(direction);
    }

    /** How many occurrences were dropped for being of one kind too many. */
    public long omitted() {
        return omitted;
    }

    /** The gravest first, then by frame. Findings about a direction that has no place are left out. */
    public List<Finding> finish(Map<Integer, Place> places) {
        List<Finding> findings = new ArrayList<>();
        groups.forEach((kind, group) -> {
            Place place = kind.direction() == Occurrence.NO_DIRECTION ? new Place(0, 0) : places.get(kind.direction());
            if (place != null) {
                findings.add(group.finish(place));
            }
        });
        findings.sort(Comparator.comparing(Finding::severity)
                .reversed()
                .thenComparing(finding -> finding.frames().isEmpty()
                        ? Long.MAX_VALUE
                        : finding.frames().get(0)));
        return findings;
    }

    private static final class Group {
        private final Occurrence first;
        private final Evidence evidence = new Evidence();
        private final List<Integer> psns = new ArrayList<>();
        private final List<Loss> losses = new ArrayList<>();
        private long count;
        private long resent;
        private long lostNanos;
        private @Nullable Code failure;

        Group(Occurrence first) {
            this.first = first;
        }

        void absorb(Occurrence occurrence) {
            evidence.add(occurrence.evidence);
            resent += occurrence.resent;
            lostNanos += occurrence.lostNanos;
            failure = occurrence.failure != null ? occurrence.failure : failure;
        }

        private String effect() {
            return failure == null
                    ? first.effect
                    : "The requester went back, but in the end did not recover: see this connection's " + failure
                            + " error.";
        }

        Finding finish(Place place) {
            String summary = first.summary + (count > 1 ? " This happened " + Words.times(count) + "." : "");
            if (resent > 0) {
                summary += " " + Words.count(resent, "packet") + (resent == 1 ? " was" : " were") + " resent"
                        + (count > 1 ? " in all" : "")
                        + (lostNanos > 0 ? ", and recovery took " + Words.time(lostNanos) : "") + ".";
            }
            return new Finding(
                    first.kind.code(),
                    first.kind.severity(),
                    place.connection,
                    place.direction,
                    first.psn,
                    count,
                    psns,
                    evidence.frames(false),
                    evidence.frames(true),
                    losses,
                    summary,
                    effect(),
                    first.advice,
                    resent,
                    lostNanos,
                    place.connection == 0 ? List.of() : List.of(place.connection),
                    List.of(),
                    0);
        }
    }
}
