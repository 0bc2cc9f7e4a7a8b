package io.jrxe.analyzer.fabric;

import io.jrxe.analyzer.summary.ConnectionSummary;
import io.jrxe.analyzer.summary.DirectionSummary;
import io.jrxe.analyzer.summary.RequestTotals;
import io.jrxe.analyzer.summary.TimeSplit;
import io.jrxe.analyzer.summary.Timeline;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** The requests of one direction of a connection, seen by the way that their data goes. */
final class Flow {
    final int connection;
    final int direction;
    final DirectionSummary requester;
    final RequestTotals work;
    final Timeline timeline;
    final TimeSplit time;

    /** The direction that carries the data, which for READs is the responder's. */
    final DirectionSummary data;

    /** The opposite one, which carries the CNPs. */
    final DirectionSummary back;

    final String from;
    final String to;

    Flow(int connection, int direction, ConnectionSummary summary) {
        this.connection = connection;
        this.direction = direction;
        requester = summary.directions().get(direction);
        work = requester.work();
        timeline = requester.timeline();
        time = timeline.time();
        RequestTotals.Total reads = work.operations().get("READ");
        int carrier = reads != null && 2 * reads.bytes() > work.bytes() ? 1 - direction : direction;
        data = summary.directions().get(carrier);
        back = summary.directions().get(1 - carrier);
        from = data.source();
        to = data.destination();
    }

    long marks() {
        return data.marking().marks();
    }

    long cnps() {
        return back.traffic().cnps();
    }

    /** For how long both were under way. */
    long overlapNanos(Flow other) {
        return Math.min(timeline.endNanos(), other.timeline.endNanos())
                - Math.max(timeline.startNanos(), other.timeline.startNanos());
    }

    String name() {
        return "the flow from " + data.sender() + " to " + back.sender();
    }

    static long sum(Collection<Flow> flows, ToLongFunction<Flow> measure) {
        return flows.stream().mapToLong(measure).sum();
    }

    /** In the order in which the keys first occur. */
    static <K> Map<K, List<Flow>> group(Collection<Flow> flows, Function<Flow, K> key) {
        return flows.stream().collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
    }

    static List<String> senders(Collection<Flow> flows) {
        return flows.stream().map(flow -> flow.from).distinct().toList();
    }
}
