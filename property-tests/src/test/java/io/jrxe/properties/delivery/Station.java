package io.jrxe.properties.delivery;

import static io.jrxe.properties.model.Promise.STATES_AND_EVENTS_ARE_RIGHT;

import io.jrxe.properties.delivery.model.Receive;
import io.jrxe.properties.delivery.model.ReceivePool;
import io.jrxe.properties.monitor.Sighting;
import io.jrxe.properties.run.Calls;
import io.jrxe.properties.run.Ledger;
import io.jrxe.properties.world.Work;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SharedReceiveQueue;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What the QPs of one device share: a CQ, an SRQ in a protection domain of its own, and a multicast group. */
final class Station {
    /** More than any script posts. */
    static final int ROOMY = 512;

    private static final int FIRST_SRQ_CAPACITY = 16;

    final Device device;
    final Ledger completions;
    final ProtectionDomain srqDomain;
    final SharedReceiveQueue srq;
    final ReceivePool pool = new ReceivePool(FIRST_SRQ_CAPACITY);

    /** In the order of attachment, which is the order in which they get a datagram's copies. */
    final Set<Terminal> members = new LinkedHashSet<>();

    /** The packets that were sent to this device, less those that have arrived. */
    int underWay;

    private final Set<Sighting> sightings;

    Station(Device device, Set<Sighting> sightings) {
        this.device = device;
        this.sightings = sightings;
        completions = new Ledger(device, ROOMY);
        srqDomain = device.allocPd();
        srq = srqDomain.createSrq(FIRST_SRQ_CAPACITY, Work.MAX_PIECES);
    }

    void post(Receive receive, RecvWr request) {
        if (pool.waiting.size() == pool.capacity) {
            Calls.requireRefusal(Errno.ENOMEM, "a post to a full SRQ", () -> srq.postRecv(request));
            sightings.add(Sighting.SRQ_FULL);
        } else {
            pool.waiting.addLast(receive);
            srq.postRecv(request);
        }
    }

    void armLimit(int limit) {
        if (limit > pool.capacity) {
            Calls.requireRefusal(Errno.EINVAL, "a limit above the capacity", () -> srq.armLimit(limit));
        } else {
            pool.limit = limit;
            srq.armLimit(limit);
        }
    }

    void resize(int capacity) {
        if (capacity < Math.max(pool.waiting.size(), pool.limit)) {
            Calls.requireRefusal(
                    Errno.EINVAL, "shrinking an SRQ below its receives or its limit", () -> srq.resize(capacity));
            sightings.add(Sighting.SRQ_RESIZE_REFUSED);
        } else {
            pool.capacity = capacity;
            srq.resize(capacity);
            if (!pool.waiting.isEmpty() && !pool.takers.isEmpty()) {
                sightings.add(Sighting.SRQ_RESIZED_IN_USE);
            }
        }
    }

    void inspect() {
        STATES_AND_EVENTS_ARE_RIGHT.require(
                srq.limit() == pool.limit && srq.maxWr() == pool.capacity,
                "the SRQ of %s has limit %d of %d, not %d of %d",
                device.name(),
                srq.limit(),
                srq.maxWr(),
                pool.limit,
                pool.capacity);
    }

    /** All QPs must have stopped. Those on the SRQ that entered ERR are given. */
    void finish(List<Integer> lastWqes) {
        List<AsyncEvent> events = Stream.generate(() -> device.getAsyncEvent(Duration.ZERO))
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .filter(event ->
                        event.type() != AsyncEvent.Type.PORT_ERR && event.type() != AsyncEvent.Type.PORT_ACTIVE)
                .toList();
        long limits = events.stream()
                .filter(event -> event.type() == AsyncEvent.Type.SRQ_LIMIT_REACHED
                        && event.srq().equals(Optional.of(srq)))
                .count();
        List<Integer> reached = events.stream()
                .filter(event -> event.type() == AsyncEvent.Type.QP_LAST_WQE_REACHED)
                .map(event -> event.qp().orElseThrow().qpNumber())
                .sorted()
                .toList();
        STATES_AND_EVENTS_ARE_RIGHT.require(
                limits == pool.limitEvents && reached.equals(lastWqes) && events.size() == limits + reached.size(),
                "%s must raise %d limit events and the last WQE of %s, but raised %s",
                device.name(),
                pool.limitEvents,
                lastWqes,
                events);
        // The smallest size that it accepts shows that it still holds every receive that no message took.
        armLimit(0);
        int left = pool.waiting.size();
        srq.resize(Math.max(1, left));
        if (left > 1) {
            Calls.requireRefusal(Errno.EINVAL, "shrinking an SRQ below its receives", () -> srq.resize(left - 1));
        }
        completions.pollAll();
        Map<Counter, Long> counters = device.counters();
        STATES_AND_EVENTS_ARE_RIGHT.require(
                counters.get(Counter.CM_EXCHANGES_BEGUN).equals(counters.get(Counter.CM_EXCHANGES_ENDED)),
                "QP 1 of %s kept something of a stranger's",
                device.name());
        if (limits > 0) {
            sightings.add(Sighting.SRQ_LIMIT_REACHED);
        }
        if (pool.takers.size() > 1) {
            sightings.add(Sighting.SRQ_USED_BY_SEVERAL);
        }
    }
}
