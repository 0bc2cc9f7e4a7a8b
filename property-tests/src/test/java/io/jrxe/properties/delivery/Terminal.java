package io.jrxe.properties.delivery;

import static io.jrxe.properties.model.Promise.STATES_AND_EVENTS_ARE_RIGHT;

import io.jrxe.properties.delivery.model.Receive;
import io.jrxe.properties.delivery.model.ReceivePool;
import io.jrxe.properties.delivery.model.Receiver;
import io.jrxe.properties.delivery.model.Sender;
import io.jrxe.properties.delivery.model.Service;
import io.jrxe.properties.model.Area;
import io.jrxe.properties.model.Direction;
import io.jrxe.properties.model.Party;
import io.jrxe.properties.model.Request;
import io.jrxe.properties.monitor.Sighting;
import io.jrxe.properties.run.Calls;
import io.jrxe.properties.run.Grants;
import io.jrxe.properties.run.Poster;
import io.jrxe.properties.world.Key;
import io.jrxe.properties.world.QpName;
import io.jrxe.properties.world.Step;
import io.jrxe.properties.world.Work;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** One QP of a delivery world as its application drives it, with the models of its two queues. */
final class Terminal {
    final Party party;
    final Service service;
    final Station station;
    final QueuePair qp;
    final Grants grants;
    final List<Receive> receives = new ArrayList<>();
    Deed.Address address = Deed.Address.PEER;
    Direction outbound;
    Sender sender;
    Receiver receiver;
    Terminal peer;
    boolean enteredErr;

    private final int mtu;
    private final Set<Sighting> sightings;
    private Poster poster;
    private boolean asking;
    private boolean recovered;

    Terminal(DeliveryWorld delivery, QpName name, Station station, Set<Sighting> sightings) {
        this.station = station;
        this.sightings = sightings;
        party = new Party(delivery.world(), name);
        service = delivery.service(name);
        mtu = service.type() == QpType.UD
                ? station.device.queryPort().activeMtu().bytes()
                : delivery.world().connections().get(name.connection()).mtu();
        int sends = 1
                + delivery.world().postsBy(name).stream()
                        .mapToInt(Step.Post::times)
                        .sum();
        QpInit init = QpInit.of(service.type(), station.completions.queue, station.completions.queue)
                .maxSendWr(sends)
                .maxSendSge(Work.MAX_PIECES)
                .maxInlineData(Work.MAX_INLINE);
        init = service.shares()
                ? init.srq(station.srq)
                : init.maxRecvWr(Station.ROOMY).maxRecvSge(Work.MAX_PIECES);
        qp = station.device.allocPd().createQp(party.settings.signalsAll() ? init.signalAll() : init);
        grants = new Grants(delivery.world(), party, qp, mtu);
    }

    static void connect(Terminal a, Terminal b) {
        a.aimAt(b);
        b.aimAt(a);
        a.start();
        b.start();
    }

    void post(long id, Work work, Sender.Envelope envelope, Function<SendWr, SendWr> addressing) {
        if (party.state != QpState.RESET) {
            Request request = outbound.draft(id, work);
            sender.onPosted(request, envelope);
            poster.post(qp, request, addressing);
            if (recovered && party.maySend()) {
                sightings.add(Sighting.SENT_AFTER_SQE);
            }
        }
    }

    void postReceive(long id, int room) {
        Receive receive = new Receive(id, new Area(id, room, 1 + (int) (id % Work.MAX_PIECES)));
        receives.add(receive);
        RecvWr request = RecvWr.of(
                id,
                Poster.entries(
                        receive.area(),
                        service.shares() ? station.srqDomain : qp.pd(),
                        party.order,
                        Key.REGION,
                        false));
        if (service.shares()) {
            station.post(receive, request);
        } else if (party.state != QpState.RESET) {
            receiver.pool.waiting.addLast(receive);
            if (party.state == QpState.ERR) {
                receiver.onStopped();
            }
            qp.postRecv(request);
        }
    }

    /** RTS is asked for only in SQE, and RESET is for good. */
    void move(QpState state) {
        if (state == QpState.RTS ? party.state == QpState.SQE : party.state != QpState.RESET) {
            recovered = state == QpState.RTS;
            ask(state, () -> qp.modify(QpChange.to(state)));
        }
    }

    void callDrainHelpers() {
        if (party.state != QpState.RESET) {
            ask(QpState.ERR, () -> station.completions.drain(qp, true));
            station.completions.drain(qp, false);
        }
    }

    void attach(Gid group, boolean attaches) {
        if (service.type() != QpType.UD) {
            Calls.requireRefusal(Errno.EINVAL, "attaching a connected QP", () -> qp.attachMulticast(group));
        } else if (attaches) {
            station.members.add(this);
            qp.attachMulticast(group);
        } else if (station.members.remove(this)) {
            qp.detachMulticast(group);
        } else {
            Calls.requireRefusal(Errno.EINVAL, "detaching a QP that is not attached", () -> qp.detachMulticast(group));
        }
    }

    void onStateChanged(QpState state) {
        if (!asking && !receiver.accountsFor(state)) {
            sender.onUnaskedChange(state);
        }
        party.state = state;
        enteredErr |= state == QpState.ERR;
        if (state == QpState.ERR || state == QpState.RESET) {
            receiver.onStopped();
        }
    }

    void inspect() {
        STATES_AND_EVENTS_ARE_RIGHT.require(
                qp.state() == party.state, "%s is in %s, but traced %s", party, qp.state(), party.state);
        receiver.checkCompletions();
    }

    private void aimAt(Terminal other) {
        peer = other;
        outbound = new Direction(party, peer.party, mtu, peer.grants.area);
        poster = new Poster(outbound, grants, peer.grants);
        sender = new Sender(outbound, service, sightings);
    }

    private void start() {
        // The first two pairs have the same Q_Key, so that one multicast can suit both.
        int queueKey = 0x1234_0000 + party.name.connection() / 2;
        receiver = new Receiver(
                peer.outbound,
                service,
                service.shares() ? station.pool : new ReceivePool(Station.ROOMY),
                queueKey,
                sightings);
        Stream.of(Key.values())
                .filter(key -> !key.isLeased())
                .forEach(key -> receiver.target.grant(grants.region(key).remote()));
        QpChange path = QpChange.settings()
                .pathMtu(Mtu.of(mtu))
                .sqPsn(party.settings.psn())
                .rqPsn(peer.party.settings.psn());
        ask(QpState.RTS, () -> {
            if (!Receiver.acceptsWrites(party, service)) {
                qp.modify(QpChange.init());
            }
            switch (service.type()) {
                case XRC_SEND, XRC_RECV -> throw new IllegalArgumentException("XRC is in the worlds of WorldsTest");
                case UD -> qp.activate(queueKey);
                case UC -> qp.connect(peer.qp.endpoint(), path);
                // Counts below 7 have an end under both profiles.
                case RC ->
                    qp.connect(
                            peer.qp.endpoint(),
                            path.retryCount(6)
                                    .rnrRetry(6)
                                    .minRnrTimer(party.settings.retries().rnrTimer()));
            }
        });
    }

    private void ask(QpState state, Runnable call) {
        asking = true;
        call.run();
        asking = false;
        STATES_AND_EVENTS_ARE_RIGHT.require(
                party.state == state, "%s was sent to %s, and is in %s", party, state, party.state);
    }
}
