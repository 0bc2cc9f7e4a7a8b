package io.jrxe.analyzer.connection;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.decode.Selection;
import io.jrxe.analyzer.stream.Route;
import io.jrxe.analyzer.summary.ConnectionSummary;
import io.jrxe.analyzer.transport.Direction;
import io.jrxe.analyzer.transport.state.AnalysisState;
import io.jrxe.text.Words;
import io.jrxe.wire.Service;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The connections being followed, within a bound, and the summaries of those that are over. */
final class ConnectionTable {
    static final int MAX_FOLLOWED = 1 << 17;
    static final int MAX_LISTED = MAX_FOLLOWED;

    /**
     * What a packet is looked up by.
     *
     * @param sourceQp for UD, which has no pairing to tell it; otherwise -1
     */
    record QpKey(Route route, int qp, int sourceQp) {
        @Override
        public boolean equals(Object other) {
            return other instanceof QpKey key && qp == key.qp && sourceQp == key.sourceQp && route.equals(key.route);
        }

        @Override
        public int hashCode() {
            return (route.hashCode() * 0x9E37 + qp) * 31 + sourceQp;
        }
    }

    /** A direction and the connection that it is part of. */
    record Member(Connection connection, Direction direction) {}

    final Unpaired unpaired = new Unpaired();

    private final AnalysisState context;
    private final Selection selection;
    private final Map<QpKey, Member> members = new HashMap<>();
    private final Set<Connection> followed = new LinkedHashSet<>();

    private final List<ConnectionSummary> summaries = new ArrayList<>();
    private long clock;
    private long evicted;
    private long unlisted;

    ConnectionTable(AnalysisState context, Selection selection) {
        this.context = context;
        this.selection = selection;
    }

    @Nullable
    Member find(QpKey key) {
        Member member = members.get(key);
        if (member != null) {
            member.connection.lastUse = ++clock;
        }
        return member;
    }

    /** Starts a connection in the direction of a packet. */
    Connection open(Packet first, int destinationQp, Service service) {
        // A first response counts as a connection only until it is paired with its requests.
        if (followed.size() >= MAX_FOLLOWED + (first.isResponse() ? 1 : 0)) {
            List<Connection> idle = followed.stream()
                    .sorted(Comparator.comparingLong(each -> each.lastUse))
                    .limit(MAX_FOLLOWED / 8)
                    .toList();
            idle.forEach(this::retire);
            evicted += idle.size();
        }
        Connection connection = new Connection(Direction.of(context, first.envelope(), destinationQp), first, service);
        connection.lastUse = ++clock;
        followed.add(connection);
        return connection;
    }

    /** Sends a key's packets to a direction from now on. Whatever connection had the key before is over. */
    Member bind(QpKey key, Connection connection, Direction direction) {
        Member before = members.get(key);
        if (before != null && before.connection != connection) {
            retire(before.connection);
        }
        Member member = new Member(connection, direction);
        members.put(key, member);
        connection.keys.add(key);
        return member;
    }

    /** Makes one connection of two halves. */
    void pair(Connection one, Connection other) {
        Connection kept = Math.abs(one.first.frame()) <= Math.abs(other.first.frame()) ? one : other;
        Connection merged = kept == one ? other : one;
        unpaired.remove(kept);
        unpaired.remove(merged);
        followed.remove(merged);
        merged.retired = true;
        kept.forward.pairWith(merged.forward);
        kept.paired = true;
        for (QpKey key : merged.keys) {
            members.remove(key);
            bind(key, kept, merged.forward);
        }
    }

    void retire(Connection connection) {
        connection.retired = true;
        followed.remove(connection);
        unpaired.remove(connection);
        connection.keys.forEach(members::remove);
        ConnectionSummary summary = connection.finish();
        if (!selection.admitsQp(summary.forward().sourceQp())
                && !selection.admitsQp(summary.forward().destinationQp())) {
            return;
        }
        if (summaries.size() < MAX_LISTED
                || summary.directions().stream()
                        .flatMap(each -> each.serials().stream())
                        .anyMatch(context.findings::concern)) {
            summaries.add(summary);
        } else {
            unlisted++;
        }
    }

    /** In the order of their first frames. */
    List<ConnectionSummary> finish(List<String> warnings) {
        // One at a time, so that the room for a summary comes from the connections before it.
        while (!followed.isEmpty()) {
            retire(followed.iterator().next());
        }
        if (evicted > 0) {
            warnings.add(
                    "more than " + MAX_FOLLOWED + " connections were open at once: " + evicted
                            + " idle ones were ended early, and count as new if they resumed. Narrow the capture with --address");
        }
        if (unlisted > 0) {
            warnings.add(
                    Words.count(unlisted, "connection") + " without findings left out after the first " + MAX_LISTED);
        }
        summaries.sort(Comparator.comparingLong(ConnectionSummary::firstFrame));
        return summaries;
    }
}
