package io.jrxe.properties.monitor;

import static io.jrxe.properties.model.Promise.NO_ATOMIC_RUNS_TWICE;
import static io.jrxe.properties.model.Promise.NO_KEY_WORKS_ONCE_CLOSED;
import static io.jrxe.properties.model.Promise.PACKETS_FOLLOW_THE_RULES;

import io.jrxe.properties.model.Direction;
import io.jrxe.properties.model.Party;
import io.jrxe.properties.model.Request;
import io.jrxe.properties.world.Flaw;
import io.jrxe.properties.world.Key;
import io.jrxe.properties.world.Verb;
import io.jrxe.properties.world.Work;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.WcStatus;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Stands at a responder's port, and judges each response by the requests that have arrived there. */
public final class ResponderMonitor {
    private static final int ACCESS_ERROR = 0x62;
    private static final int READ_REQUEST = 0x0C;
    private static final int READ_FIRST = 0x0D;
    private static final int READ_LAST = 0x0F;
    private static final int READ_ONLY = 0x10;

    private final Direction direction;
    private final Party responder;
    private final Set<Sighting> sightings;
    private final Map<Integer, Long> atomicResults = new HashMap<>();

    /** For each PSN, how many requests for a response with it have arrived and are still unanswered. */
    private final Map<Integer, Integer> asked = new HashMap<>();

    private final BitSet readStarts = new BitSet();

    /** All PSNs before this have arrived in order. The expected PSN cannot be higher. */
    private int arrived;

    /** All PSNs before this have been answered or acknowledged at least once. */
    private int answered;

    /** The PSN that a NAK has asked for, until it arrives. */
    private int awaited = -1;

    private int answeredAtResize;
    private boolean gotRequestInRtr;
    private boolean sentLastWord;

    public ResponderMonitor(Direction direction, Set<Sighting> sightings) {
        this.direction = direction;
        this.responder = direction.responder;
        this.sightings = sightings;
    }

    public boolean gotRequestInRtr() {
        return gotRequestInRtr;
    }

    public void onResized() {
        answeredAtResize = answered;
    }

    public void onRequestReceived(Frame frame) {
        if (!responder.isWorking()) {
            return;
        }
        gotRequestInRtr |= responder.state == QpState.RTR;
        int psn = direction.relative(frame.get(Field.PSN));
        Request request = direction.requestAt(psn);
        int end = request.verb.takesSlot() ? request.endPsn() : psn + 1;
        for (int each = psn; request.verb.takesSlot() && each < end; each++) {
            asked.merge(each, 1, Integer::sum);
        }
        if (frame.operation() == READ_REQUEST) {
            readStarts.set(psn);
        }
        if (psn <= arrived) {
            noteKey(request, psn);
        }
        arrived = psn == arrived ? end : arrived;
        awaited = psn == awaited ? -1 : awaited;
    }

    /** A SEND has invalidated its key, or failed to, by the time its receive completes. */
    public void onReceiveCompleted(Request request, WcStatus status) {
        seeOnXrc(Sighting.SECOND_SRQ_RECEIVED, status == WcStatus.SUCCESS && request.work.has(Work.Option.SECOND_SRQ));
        seeOnXrc(Sighting.XRC_RECEIVE_FLUSHED, status == WcStatus.WR_FLUSH_ERR);
        if (request.work.has(Work.Option.INVALIDATE) && status != WcStatus.WR_FLUSH_ERR) {
            boolean wasBound = request.window.isBound();
            if (!request.changeWindow()) {
                sightings.add(Sighting.WINDOW_CHANGE_FAILED);
            } else if (wasBound) {
                sightings.add(Sighting.INVALIDATED_BY_SEND);
            }
        }
    }

    public void onResponseSent(Frame frame) {
        // A QP that stops may still send one packet: the ACK that it owed, or the NAK that it stops for.
        boolean mayBeLastWord = frame.isAck() || frame.get(Field.SYNDROME) > Frame.SEQUENCE_ERROR;
        require(!sentLastWord && (responder.isWorking() || mayBeLastWord), "after it had stopped", frame);
        sentLastWord = !responder.isWorking();
        require(frame.isXrc() == direction.isXrc(), "for another service", frame);
        int psn = direction.relative(frame.get(Field.PSN));
        boolean isNak = frame.operation() == Frame.ACKNOWLEDGE && !frame.isAck();
        require(psn >= -1 && psn < arrived + (isNak ? 1 : 0), "for a request that has not arrived", frame);
        int covered = frame.isAck() ? psn + 1 : psn;
        while (answered < covered) {
            require(!direction.requestAt(answered++).verb.takesSlot(), "ahead of an earlier response", frame);
        }
        if (frame.operation() == Frame.ACKNOWLEDGE) {
            checkAcknowledgement(frame, covered);
        } else {
            checkData(frame, psn);
        }
        if (frame.fields().contains(Field.MSN)) {
            long msn = frame.get(Field.MSN);
            int least = direction.messagesBefore(isNak ? psn : psn + 1);
            if (responder.host.linux()
                    && psn >= 0
                    && frame.isAck()
                    && direction.requestAt(psn).failedToChangeWindow()) {
                require(msn == least - 1, "with an MSN that counts a failed invalidation", frame);
                return;
            }
            boolean isExact = (isNak && direction.cutShort.isEmpty()) || (frame.isAck() && !responder.host.linux());
            require(
                    msn >= least && msn <= (isExact ? least : direction.messagesBefore(arrived)),
                    "with a wrong MSN",
                    frame);
        }
    }

    private void noteKey(Request request, int psn) {
        boolean closed = request.usesWindow() && request.window.hasClosed(request);
        if (psn < answered) {
            if (closed && request.verb == Verb.READ) {
                sightings.add(Sighting.READ_REPLAY_WITH_CLOSED_KEY);
            }
            return;
        }
        request.onArrivedInTurn(psn - request.firstPsn);
        if (closed) {
            sightings.add(
                    psn > request.firstPsn && request.wasLetIn()
                            ? Sighting.KEY_CLOSED_IN_MID_WRITE
                            : Sighting.CLOSED_KEY_TRIED);
        } else if (request.work.needsKey() && request.keyIsOpen() && request.work.key() != Key.REGION) {
            sightings.add(Sighting.valueOf(request.work.key() + "_USED"));
        }
    }

    private void checkAcknowledgement(Frame frame, int covered) {
        require(frame.payload().length == 0, "with a payload", frame);
        // Linux acknowledges a duplicate with a PSN that ignores trailing READs, and may refuse a repeated READ.
        long syndrome = frame.get(Field.SYNDROME);
        boolean mayBeForDuplicate = responder.host.linux() && (frame.isAck() || refusesReplay(syndrome, covered));
        require(covered == answered || mayBeForDuplicate, "behind an earlier response", frame);
        if (frame.isAck()) {
            require(
                    (syndrome == 31) == (responder.host.linux() || direction.isXrc()),
                    "with the wrong kind of credits",
                    frame);
        } else if (frame.isRnrNak()) {
            sightings.add(Sighting.RNR_NAK);
            seeOnXrc(Sighting.XRC_RNR_NAK, true);
            require(direction.requestAt(covered).receiveWasLate, "although a receive was waiting", frame);
            require((syndrome & 0x1F) == responder.settings.retries().rnrTimer(), "with another timer", frame);
            awaited = responder.host.linux() ? awaited : covered;
        } else if (syndrome == Frame.SEQUENCE_ERROR) {
            sightings.add(Sighting.SEQUENCE_NAK);
            require(awaited != covered, "as a second NAK for one gap", frame);
            require(direction.faultCost > 0 || responder.host.linux(), "although nothing was lost", frame);
            awaited = covered;
        } else {
            sightings.add(Sighting.FATAL_NAK);
            Request request = direction.requestAt(covered);
            seeOnXrc(Sighting.WRONG_SRQ_REFUSED, request.work.flaw().isWrongSrq());
            seeOnXrc(
                    Sighting.KEY_OF_THE_OTHER_SRQ_REFUSED,
                    request.work.flaw() == Flaw.REGION_IN_ANOTHER_PD && syndrome == ACCESS_ERROR);
            if (request.verb == Verb.READ
                    && syndrome == ACCESS_ERROR
                    && (request.work.flaw() == Flaw.NONE || request.work.flaw() == Flaw.BAD_LOCAL_KEY)
                    && request.wasLetIn()
                    && !request.keyIsOpen()) {
                direction.cutShort = Optional.of(request);
                sightings.add(Sighting.KEY_CLOSED_IN_MID_READ);
            }
            sentLastWord = true;
        }
    }

    private boolean refusesReplay(long syndrome, int psn) {
        return syndrome == ACCESS_ERROR
                && asked.getOrDefault(psn, 0) > 0
                && !direction.requestAt(psn).keyIsOpen();
    }

    private void checkData(Frame frame, int psn) {
        require(asked.merge(psn, -1, Integer::sum) >= 0, "unasked", frame);
        require(frame.get(Field.SYNDROME) < 0x20, "as a NAK", frame);
        Request request = direction.requestAt(psn);
        require(request.verb.isAtomic() == (frame.operation() == Frame.ATOMIC_ACKNOWLEDGE), "as the wrong kind", frame);
        if (psn < answered) {
            sightings.add(
                    switch (request.verb) {
                        case READ -> Sighting.READ_REPLAY;
                        case FLUSH -> Sighting.FLUSH_REPLAY;
                        case ATOMIC_WRITE -> Sighting.ATOMIC_WRITE_REPLAY;
                        default -> Sighting.ATOMIC_REPLAY;
                    });
            if (psn > request.firstPsn && readStarts.get(psn)) {
                sightings.add(Sighting.PARTIAL_READ_REPLAY);
            }
            seeOnXrc(
                    Sighting.REPLAY_FOR_AN_EARLIER_SRQ,
                    !request.remoteSrq.equals(direction.requestAt(arrived - 1).remoteSrq));
            if (psn < answeredAtResize) {
                sightings.add(Sighting.REPLAY_AFTER_RESIZE);
            }
        }
        answered = Math.max(answered, psn + 1);
        if (request.verb.isAtomic()) {
            long value = frame.get(Field.ORIGINAL_VALUE);
            long first = atomicResults.computeIfAbsent(psn, unused -> value);
            NO_ATOMIC_RUNS_TWICE.require(value == first, "%s got 0x%x, and then 0x%x", request, first, value);
            return;
        }
        if (request.verb != Verb.READ) {
            require(frame.operation() == READ_ONLY && frame.payload().length == 0, "in place of an empty ONLY", frame);
            return;
        }
        NO_KEY_WORKS_ONCE_CLOSED.require(
                request.keyIsOpen(), "%s sent data for %s, which its window did not allow", responder, request);
        int offset = (psn - request.firstPsn) * direction.mtu;
        require(frame.payload().length == Math.min(direction.mtu, request.length - offset), "with a wrong size", frame);
        boolean starts = frame.operation() == READ_FIRST || frame.operation() == READ_ONLY;
        boolean ends = frame.operation() == READ_LAST || frame.operation() == READ_ONLY;
        // A partial replay opens with FIRST or ONLY, except on Linux.
        boolean mayRestart = readStarts.get(psn) && !responder.host.linux();
        require(
                ends == (psn + 1 == request.endPsn()) && (starts == (offset == 0) || (starts && mayRestart)),
                "at the wrong place in its message",
                frame);
    }

    private void seeOnXrc(Sighting sighting, boolean happened) {
        if (happened && direction.isXrc()) {
            sightings.add(sighting);
        }
    }

    private void require(boolean holds, String how, Frame frame) {
        PACKETS_FOLLOW_THE_RULES.require(holds, "%s sent %s %s", responder, frame, how);
    }
}
