package io.jrxe.properties.delivery.model;

import static io.jrxe.properties.model.Promise.COMPLETES_ONCE_AND_IN_ORDER;
import static io.jrxe.properties.model.Promise.PACKETS_FOLLOW_THE_RULES;
import static io.jrxe.properties.model.Promise.STATES_AND_EVENTS_ARE_RIGHT;
import static io.jrxe.properties.model.Promise.STATUS_IS_ALLOWED;

import io.jrxe.properties.model.Direction;
import io.jrxe.properties.model.Outcome;
import io.jrxe.properties.model.Party;
import io.jrxe.properties.model.Request;
import io.jrxe.properties.model.RequesterModel;
import io.jrxe.properties.monitor.Field;
import io.jrxe.properties.monitor.Frame;
import io.jrxe.properties.monitor.RequestPackets;
import io.jrxe.properties.monitor.Sighting;
import io.jrxe.properties.world.Flaw;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.WorkCompletion;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Judges a send queue. On UC and UD each packet leaves once, in order, and a request succeeds when its last one has. */
public final class Sender {
    /** What a datagram must carry. */
    public record Envelope(Gid device, int qpNumber, int queueKey, int sourceQp, int trafficClass) {}

    private final Direction direction;
    private final Party party;
    private final Service service;
    private final Set<Sighting> sightings;
    private final Map<Request, Envelope> envelopes = new HashMap<>();
    private final Map<Request, Integer> packetsSent = new HashMap<>();
    private final Set<Request> failed = new HashSet<>();

    /** The first request that may still send, and the first whose completion may still come. */
    private int sending;

    private int completing;
    private long nextPsn;
    private boolean failing;

    public Sender(Direction direction, Service service, Set<Sighting> sightings) {
        this.direction = direction;
        this.service = service;
        this.sightings = sightings;
        party = direction.requester;
        nextPsn = party.settings.psn();
    }

    public void onPosted(Request request, Envelope envelope) {
        direction.add(request);
        envelopes.put(request, envelope);
    }

    public void onSent(Frame frame, Gid destination, int trafficClass) {
        if (service.type() == QpType.RC) {
            PACKETS_FOLLOW_THE_RULES.require(
                    !service.shares() || !frame.isAck() || frame.get(Field.SYNDROME) == 31,
                    "%s is on an SRQ, and gave credits",
                    party);
            return;
        }
        Optional<Request> next = nextToSend();
        PACKETS_FOLLOW_THE_RULES.require(
                next.isPresent() && party.maySend(), "%s in %s sent %s for no request", party, party.state, frame);
        Request request = next.orElseThrow();
        Envelope envelope = envelopes.get(request);
        Frame expected = RequestPackets.packet(request, packetsSent.merge(request, 1, Integer::sum) - 1, direction.mtu);
        expected.set(Field.OPCODE, (long) expected.opcode() + service.opcodeBase())
                .set(Field.QUEUE_KEY, envelope.queueKey())
                .set(Field.SOURCE_QP, envelope.sourceQp());
        PACKETS_FOLLOW_THE_RULES.require(
                request.work.flaw() != Flaw.BAD_LOCAL_KEY
                        && RequestPackets.match(expected, frame)
                        && frame.get(Field.DESTINATION_QP) == envelope.qpNumber()
                        && destination.equals(envelope.device())
                        && trafficClass == envelope.trafficClass()
                        && (service.type() == QpType.UD || frame.get(Field.PSN) == Field.PSN.fit(nextPsn++)),
                "%s sent %s for %s, not %s in %s",
                party,
                frame,
                request,
                expected,
                envelope);
    }

    public void onCompleted(WorkCompletion completion) {
        Outcome outcome = Outcome.of(completion);
        List<Request> requests = direction.requests;
        while (completing < requests.size()
                && requests.get(completing).id != outcome.id()
                && !requests.get(completing).signaled) {
            completing++;
        }
        COMPLETES_ONCE_AND_IN_ORDER.require(
                completing < requests.size() && requests.get(completing).id == outcome.id(),
                "%s completed %s out of turn",
                party,
                outcome);
        Request request = requests.get(completing++);
        boolean allowed = switch (outcome.status()) {
            case SUCCESS -> request.signaled && party.maySend() && outcome.equals(RequesterModel.success(request));
            case WR_FLUSH_ERR -> party.state == QpState.SQE || party.state == QpState.ERR;
            case LOC_PROT_ERR -> party.maySend() && request.work.flaw() == Flaw.BAD_LOCAL_KEY;
            case RETRY_EXC_ERR, RNR_RETRY_EXC_ERR -> party.maySend() && service.type() == QpType.RC;
            default -> false;
        };
        STATUS_IS_ALLOWED.require(
                allowed && !failing, "%s of %s in %s completed as %s", request, party, party.state, outcome);
        if (!outcome.succeeded()) {
            failed.add(request);
            failing = party.maySend();
        }
    }

    /** Only a failed send lets a QP leave RTS unasked: for SQE if it is unreliable, except on Linux. */
    public void onUnaskedChange(QpState state) {
        boolean keepsReceiving = service.type() != QpType.RC && !party.host.linux();
        STATES_AND_EVENTS_ARE_RIGHT.require(
                failing && state == (keepsReceiving ? QpState.SQE : QpState.ERR), "%s went to %s", party, state);
        failing = false;
    }

    /** The fabric must be idle. */
    public void check() {
        STATES_AND_EVENTS_ARE_RIGHT.require(!failing, "a send of %s failed, and it stayed in %s", party, party.state);
        for (Request request : direction.requests) {
            boolean through =
                    service.type() == QpType.RC ? request.endPsn() <= direction.executedPsns : isThrough(request);
            boolean seen = request.index < completing;
            if (seen || party.state != QpState.RESET) {
                COMPLETES_ONCE_AND_IN_ORDER.require(seen || !request.signaled, "%s never completed", request);
                // An RC request may be executed and then flushed. An oversized datagram may be flushed before its turn.
                boolean mayFail = !through || service.type() == QpType.RC || isOversized(request);
                STATUS_IS_ALLOWED.require(
                        failed.contains(request) ? mayFail : through,
                        "%s got through: %s, but failed: %s",
                        request,
                        through,
                        failed.contains(request));
            }
            if (isOversized(request) && seen && !failed.contains(request)) {
                sightings.add(Sighting.OVERSIZED_DATAGRAM_SUCCEEDED);
            }
        }
    }

    private Optional<Request> nextToSend() {
        List<Request> requests = direction.requests;
        while (sending < requests.size()
                && (failed.contains(requests.get(sending)) || isThrough(requests.get(sending)))) {
            sending++;
        }
        return requests.stream().skip(sending).findFirst();
    }

    /** Linux looks at the size of a datagram before its key. */
    private boolean isThrough(Request request) {
        return isOversized(request)
                ? request.work.flaw() != Flaw.BAD_LOCAL_KEY || party.host.linux()
                : packetsSent.getOrDefault(request, 0) == request.packets;
    }

    /** It succeeds, and nothing is sent. */
    private boolean isOversized(Request request) {
        return service.type() == QpType.UD && request.packets > 1;
    }
}
