package io.jrxe.properties.run;

import static io.jrxe.properties.model.Promise.COMPLETES_ONCE_AND_IN_ORDER;
import static io.jrxe.properties.model.Promise.PACKETS_FOLLOW_THE_RULES;
import static io.jrxe.properties.model.Promise.RING_HOLDS_THE_NEWEST_IRD;

import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.engine.trace.TraceListener;
import io.jrxe.properties.model.Outcome;
import io.jrxe.properties.model.Party;
import io.jrxe.properties.model.Promise;
import io.jrxe.properties.model.Request;
import io.jrxe.properties.monitor.Datagrams;
import io.jrxe.properties.monitor.Field;
import io.jrxe.properties.monitor.Frame;
import io.jrxe.properties.monitor.Sighting;
import io.jrxe.properties.world.Harm;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Datagram;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Hands each trace event to the monitor and the record that it concerns. */
final class Observer implements TraceListener {
    private final Set<Sighting> sightings;
    private final Consumer<Runnable> inspections;
    private final Map<Integer, End> ends = new HashMap<>();
    private final Map<Long, Request> requests = new HashMap<>();
    private final Map<String, Harm> harms = new HashMap<>();

    /** The part of the faults' cost that switches have caused. */
    long networkCost;

    Observer(Set<Sighting> sightings, Consumer<Runnable> inspections) {
        this.sightings = sightings;
        this.inspections = inspections;
    }

    /** The two devices number their QPs from different starts, so the number alone finds an end. */
    void add(End end) {
        ends.put(end.qp.qpNumber(), end);
    }

    End end(int qpNumber) {
        return ends.get(qpNumber);
    }

    void add(Request request) {
        requests.put(request.id, request);
    }

    void add(FaultRule rule, Harm harm) {
        harms.put(rule.toString(), harm);
    }

    @Override
    public void onEvent(TraceEvent event) {
        if (event instanceof TraceEvent.PacketSent sent) {
            onSent(sent);
        } else if (event instanceof TraceEvent.PacketReceived received) {
            onReceived(received);
        } else if (event instanceof TraceEvent.FaultInjected fault && harms.containsKey(fault.rule())) {
            charge(fault.datagram().orElseThrow(), harms.get(fault.rule()).retries());
        } else if (event instanceof TraceEvent.PacketDropped drop && drop.reason() == Counter.DROP_PORT_DOWN) {
            charge(drop.datagram(), 1);
        } else if (event instanceof TraceEvent.StateChanged change) {
            onStateChanged(end(change.qpNumber()), change.to());
        } else if (event instanceof TraceEvent.SlotChanged change) {
            onSlotChanged(end(change.qpNumber()).party, change);
        } else if (event instanceof TraceEvent.StepTaken step && step.step().equals("EXECUTE_LOCALLY")) {
            // Only the trace can tell when this happens. The monitor bounds the time, and the model predicts the
            // result.
            end(step.qpNumber()).outbound.requests.onExecutedLocally();
        } else if (event instanceof TraceEvent.Completed completed) {
            onCompleted(completed.completion());
        }
    }

    private void onSent(TraceEvent.PacketSent sent) {
        End end = end(sent.qpNumber());
        Optional<Frame> intact = decode(sent.datagram());
        PACKETS_FOLLOW_THE_RULES.require(intact.isPresent(), "%s sent a bad length or ICRC", end.name);
        Frame frame = intact.orElseThrow();
        End addressee = end((int) frame.get(Field.DESTINATION_QP));
        PACKETS_FOLLOW_THE_RULES.require(
                addressee != null && addressee.inbound == end.outbound, "%s sent %s to a stranger", end.name, frame);
        if (frame.isResponse()) {
            end.inbound.responses.onResponseSent(frame);
        } else {
            end.outbound.requests.onRequestSent(frame, sent.timeNanos());
        }
    }

    private void onReceived(TraceEvent.PacketReceived received) {
        decode(received.datagram()).ifPresent(frame -> {
            if (frame.isResponse()) {
                laneOf(frame).requests.onResponseReceived(frame, received.timeNanos());
            } else {
                laneOf(frame).responses.onRequestReceived(frame);
            }
        });
    }

    void chargeToTheNetwork(Datagram datagram) {
        decode(datagram).ifPresent(frame -> {
            laneOf(frame).direction.faultCost++;
            networkCost++;
        });
    }

    /** A packet that has been corrupted has been charged for already. */
    private void charge(Datagram datagram, int retries) {
        decode(datagram).ifPresent(frame -> laneOf(frame).direction.faultCost += retries);
    }

    private void onStateChanged(End end, QpState state) {
        Party peer = end.outbound.direction.responder;
        if (end.party.isWorking()) {
            end.party.outlivedPeer = !peer.isWorking() && peer.stop != Party.Stop.WORLD_ENDED;
        }
        end.party.state = state;
    }

    private void onSlotChanged(Party responder, TraceEvent.SlotChanged change) {
        if (change.change() == TraceEvent.SlotChanged.Change.FREED) {
            sightings.add(Sighting.SLOT_REUSED);
        } else if (change.change() == TraceEvent.SlotChanged.Change.TAKEN) {
            inspections.accept(() -> RING_HOLDS_THE_NEWEST_IRD.require(
                    change.slot() < responder.depths.ird(),
                    "%s has %s, and took slot %d",
                    responder,
                    responder.depths,
                    change.slot()));
            if (responder.state == QpState.RTR) {
                sightings.add(Sighting.SLOT_TAKEN_IN_RTR);
            }
        }
    }

    /** The trace tells when a completion came. A {@link Ledger} checks that polling gives the same ones. */
    private void onCompleted(WorkCompletion completion) {
        End end = end(completion.qpNumber());
        Request request = requests.get(completion.wrId());
        COMPLETES_ONCE_AND_IN_ORDER.require(request != null, "nobody posted %s", completion);
        Promise.STATUS_IS_ALLOWED.require(
                completion.isSuccess() == completion.explanation().isEmpty(),
                "exactly the failures have explanations, but not %s",
                completion);
        if (Ledger.isReceive(completion)) {
            end.receiveCqFor(request).add(completion);
            end.inbound.responses.onReceiveCompleted(request, completion.status());
            end.inbound.direction.receiveOutcomes.add(Outcome.of(completion));
        } else {
            end.sendCq.add(completion);
            end.outbound.requests.onCompleted(request, completion.status());
            end.outbound.direction.sendOutcomes.add(Outcome.of(completion));
            end.outbound.direction.knownFinished = request.index + 1;
        }
    }

    private Lane laneOf(Frame frame) {
        End addressee = end((int) frame.get(Field.DESTINATION_QP));
        return frame.isResponse() ? addressee.outbound : addressee.inbound;
    }

    /** No monitor hears of a CNP, so none allows anything because of one. */
    private static Optional<Frame> decode(Datagram datagram) {
        return Datagrams.intact(datagram).filter(frame -> frame.opcode() != Frame.CONGESTION_NOTICE);
    }
}
