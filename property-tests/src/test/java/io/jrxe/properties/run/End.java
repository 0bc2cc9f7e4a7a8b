package io.jrxe.properties.run;

import static io.jrxe.properties.model.Promise.STATES_AND_EVENTS_ARE_RIGHT;

import io.jrxe.properties.model.Direction;
import io.jrxe.properties.model.Party;
import io.jrxe.properties.model.Request;
import io.jrxe.properties.monitor.Sighting;
import io.jrxe.properties.world.Depths;
import io.jrxe.properties.world.QpName;
import io.jrxe.properties.world.QpSettings;
import io.jrxe.properties.world.Step;
import io.jrxe.properties.world.Work;
import io.jrxe.properties.world.World;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ResponderResources;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One QP as its application drives it. Each connection gives it a new record and two new lanes. */
final class End {
    final QpName name;
    final QueuePair qp;
    final Ledger sendCq;
    final Ledger receiveCq;
    Party party;
    Lane outbound;
    Lane inbound;
    Grants grants;

    /** Another QP of the same protection domain. */
    Optional<End> neighbour = Optional.empty();

    private final World world;
    private final ProtectionDomain domain;
    private final Optional<TargetQueues> srqs;
    private final Set<Sighting> sightings;
    private final Consumer<Runnable> inspections;

    private int drainsFinished;
    private boolean draining;

    /** {@code inspections} runs the checks that look inside the QP, or holds their failures back. */
    End(World world, QpName name, ProtectionDomain domain, Set<Sighting> sightings, Consumer<Runnable> inspections) {
        this.world = world;
        this.domain = domain;
        this.name = name;
        this.sightings = sightings;
        this.inspections = inspections;
        Device device = domain.device();
        int sends = capacityFor(name);
        int receives = capacityFor(name.peer());
        sendCq = new Ledger(device, sends);
        receiveCq = new Ledger(device, receives);
        QpType type = world.type(name);
        srqs = type == QpType.XRC_RECV ? Optional.of(new TargetQueues(domain, receives)) : Optional.empty();
        QpInit init = QpInit.of(type, sendCq.queue, receiveCq.queue)
                .maxSendWr(sends)
                .maxRecvWr(receives)
                .maxSendSge(Work.MAX_PIECES)
                .maxRecvSge(Work.MAX_PIECES)
                .maxInlineData(Work.MAX_INLINE);
        qp = srqs.map(TargetQueues::createTarget)
                .orElseGet(() -> domain.createQp(world.settings(name).signalsAll() ? init.signalAll() : init));
        party = new Party(world, name);
    }

    /** Makes new records for two QPs in RESET, and connects them. */
    static void connect(End a, End b) {
        a.renew();
        b.renew();
        a.outbound = b.inbound = a.laneTo(b);
        b.outbound = a.inbound = b.laneTo(a);
        a.moveToRtr(b);
        b.moveToRtr(a);
        for (End end : List.of(a, b)) {
            if (end.party.settings.start() == QpSettings.Start.AT_ONCE) {
                end.startSending();
            }
        }
    }

    Ledger receiveCqFor(Request request) {
        return srqs.map(queues -> queues.cq(request.work)).orElse(receiveCq);
    }

    Stream<Ledger> ledgers() {
        return Stream.concat(Stream.of(sendCq, receiveCq), srqs.stream().flatMap(TargetQueues::ledgers));
    }

    /** Goes on to RTS, if the QP has been waiting in RTR for a reason to. */
    void startSending() {
        QpSettings settings = party.settings;
        if (party.state == QpState.RTR && settings.start() != QpSettings.Start.NEVER) {
            qp.modify(QpChange.to(QpState.RTS)
                    .sqPsn(settings.psn())
                    .timeout(settings.retries().timeout())
                    .retryCount(settings.retries().count())
                    .rnrRetry(settings.retries().rnrCount())
                    .maxRdAtomic(settings.depths().ord()));
            readBackDepths(settings.depths());
        }
    }

    void drain() {
        startSending();
        if (party.state == QpState.RTS) {
            qp.modify(QpChange.to(QpState.SQD).notifyWhenDrained());
            draining = true;
        }
    }

    /** Changes both depths, if the QP is in SQD and has drained. Only busy slots may stand in the way. */
    void resize(Depths depths) {
        inspect();
        if (party.state != QpState.SQD) {
            return;
        }
        QpChange change = QpChange.to(QpState.SQD).maxDestRdAtomic(depths.ird()).maxRdAtomic(depths.ord());
        ResponderResources ring = qp.responderResources();
        int ird = party.grant(depths).ird();
        if (draining) {
            Calls.requireRefusal(Errno.EINVAL, "a change of depths while draining", () -> qp.modify(change));
        } else if (ring.busy() > ird) {
            Calls.requireRefusal(Errno.EBUSY, "shrinking the ring below its busy slots", () -> qp.modify(change));
            readBackDepths(party.depths);
            sightings.add(Sighting.RESIZE_REFUSED);
        } else {
            qp.modify(change);
            if (ird != party.depths.ird() && !ring.slots().isEmpty()) {
                sightings.add(Sighting.RING_RESIZED_IN_USE);
                inbound.responses.onResized();
            }
            readBackDepths(depths);
            inspect();
        }
    }

    /** Returns to RTS if the QP is in SQD and has drained, and says whether it did. */
    boolean resume() {
        inspect();
        boolean resumes = party.state == QpState.SQD && !draining;
        if (resumes) {
            qp.modify(QpChange.to(QpState.RTS));
        }
        return resumes;
    }

    void stop(Party.Stop how) {
        inspect();
        if (party.isWorking()) {
            party.stop = how;
            if (how != Party.Stop.WORLD_ENDED && !outbound.requests.isDrained()) {
                sightings.add(Sighting.STOPPED_IN_MID_FLIGHT);
            }
        }
        QpChange change = QpChange.to(how == Party.Stop.MOVED_TO_RESET ? QpState.RESET : QpState.ERR);
        if (party.state == QpState.RESET && how != Party.Stop.MOVED_TO_RESET) {
            Calls.requireRefusal(Errno.EINVAL, "a move from RESET to ERR", () -> qp.modify(change));
        } else {
            qp.modify(change);
        }
    }

    void callDrainHelpers() {
        inspect();
        if (party.isWorking()) {
            party.stop = Party.Stop.MOVED_TO_ERR;
            if (!outbound.requests.isDrained()) {
                sightings.add(Sighting.DRAINED_IN_MID_FLIGHT);
            }
        }
        if (party.state != QpState.RESET) {
            sendCq.drain(qp, false);
            STATES_AND_EVENTS_ARE_RIGHT.require(
                    party.state == QpState.ERR, "%s was drained, but is in %s", name, party.state);
            receiveCq.drain(qp, true);
        }
    }

    /** Reads the QP back, and compares its state and its ring with the model's. */
    void inspect() {
        QpAttributes attributes = qp.query();
        STATES_AND_EVENTS_ARE_RIGHT.require(
                attributes.state() == party.state, "%s is in %s, but traced %s", name, attributes.state(), party.state);
        if (party.state != QpState.RESET) {
            inbound.direction.executedPsns = inbound.direction.relative(attributes.rqPsn());
            inspections.accept(() -> inbound.ring.check(qp.responderResources()));
        }
        grants.inspect();
        boolean wasDraining = draining;
        draining = party.state == QpState.SQD && !outbound.requests.isDrained();
        STATES_AND_EVENTS_ARE_RIGHT.require(
                attributes.sqDraining() == draining, "%s is wrong about whether it is draining", name);
        if (wasDraining && outbound.requests.isDrained() && party.state == QpState.SQD) {
            drainsFinished++;
        }
    }

    /** The events that are no failures. All events must have been read. */
    void checkEvents() {
        int established = Collections.frequency(party.events, AsyncEvent.Type.COMM_EST);
        STATES_AND_EVENTS_ARE_RIGHT.require(
                established == (inbound.responses.gotRequestInRtr() ? 1 : 0),
                "%s raised COMM_EST %d times",
                name,
                established);
        // A QP may drain and then fail between two inspections.
        int unseen = Collections.frequency(party.events, AsyncEvent.Type.SQ_DRAINED) - drainsFinished;
        STATES_AND_EVENTS_ARE_RIGHT.require(
                unseen == 0 || (unseen == 1 && party.stop == Party.Stop.NOT_STOPPED),
                "%s drained %d times, and raised %s",
                name,
                drainsFinished,
                party.events);
        drainsFinished = 0;
    }

    private void renew() {
        party = new Party(world, name);
        grants = new Grants(world, party, domain, qp.qpNumber(), mtu());
        grants.srqs = srqs;
        srqs.ifPresent(TargetQueues::renew);
        grants.neighbour = () -> neighbour.map(end -> end.grants);
    }

    private int mtu() {
        return world.connections().get(name.connection()).mtu();
    }

    private Lane laneTo(End peer) {
        Direction direction = new Direction(party, peer.party, mtu(), peer.grants.area);
        return new Lane(direction, qp, peer.qp, new Poster(direction, grants, peer.grants), sightings);
    }

    private void moveToRtr(End peer) {
        QpSettings settings = party.settings;
        qp.modify(QpChange.init(Stream.of(Grants.REMOTE_RIGHTS)
                .filter(right -> !settings.withheld().equals(Optional.of(right)))
                .toArray(Access[]::new)));
        qp.modify(QpChange.to(QpState.RTR)
                .addressVector(peer.qp.endpoint().address().trafficClass(world.trafficClass()))
                .pathMtu(Mtu.of(inbound.direction.mtu))
                .destQpNumber(peer.qp.qpNumber())
                .rqPsn(peer.party.settings.psn())
                .maxDestRdAtomic(settings.depths().ird())
                .minRnrTimer(settings.retries().rnrTimer()));
        readBackDepths(new Depths(settings.depths().ird(), 0));
    }

    private void readBackDepths(Depths asked) {
        QpAttributes attributes = qp.query();
        party.depths = new Depths(attributes.maxDestRdAtomic(), attributes.maxRdAtomic());
        STATES_AND_EVENTS_ARE_RIGHT.require(
                party.depths.equals(party.grant(asked)), "%s asked for %s and got %s", name, asked, party.depths);
        inbound.direction.noteDepths();
        outbound.direction.noteDepths();
    }

    private int capacityFor(QpName poster) {
        return Math.max(
                1, world.postsBy(poster).stream().mapToInt(Step.Post::times).sum());
    }
}
