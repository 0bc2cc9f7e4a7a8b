package io.jrxe.analyzer.transport;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.summary.Message;
import io.jrxe.analyzer.summary.RequestTotals;
import io.jrxe.analyzer.summary.Timeline;
import io.jrxe.analyzer.transport.explain.FatalNakReport;
import io.jrxe.analyzer.transport.explain.GapReports;
import io.jrxe.analyzer.transport.recovery.ProvenLosses;
import io.jrxe.analyzer.transport.recovery.RnrTracker;
import io.jrxe.analyzer.transport.recovery.SequenceGaps;
import io.jrxe.analyzer.transport.recovery.StallTracker;
import io.jrxe.analyzer.transport.rules.RequestRules;
import io.jrxe.analyzer.transport.rules.ResponseRules;
import io.jrxe.analyzer.transport.state.AnalysisState;
import io.jrxe.analyzer.transport.state.AwaitedResponses;
import io.jrxe.analyzer.transport.state.Breach;
import io.jrxe.analyzer.transport.state.MessageLog;
import io.jrxe.analyzer.transport.state.PacketSizes;
import io.jrxe.analyzer.transport.state.Request;
import io.jrxe.analyzer.transport.state.RequestLog;
import io.jrxe.analyzer.transport.state.RequestWindow;
import io.jrxe.analyzer.transport.state.TimeLedger;
import io.jrxe.analyzer.transport.state.TimeLedger.Doing;
import io.jrxe.wire.Operation;
import io.jrxe.wire.Service;
import io.jrxe.wire.Syndrome;
import org.jspecify.annotations.Nullable;

/** One QP's requests and the responses to them. It keeps the books, and tells each specialist what concerns it. */
public final class RequestStream {
    private static final int MAX_REMEMBERED = 16_384;

    /** Enough answered requests to judge a resend seen from the responder's end. */
    private static final int USUALLY_REMEMBERED = 2_048;

    private static final int FEW_REMEMBERED = 4;

    private final Direction direction;
    private final RequestWindow window;
    private final RequestRules requestRules;
    private final ResponseRules responseRules;
    private final MessageLog messages;
    private final SequenceGaps gaps;
    private final ProvenLosses losses;
    private final RnrTracker rnr;
    private final StallTracker stalls;
    private final AwaitedResponses awaited = new AwaitedResponses();
    private final TimeLedger ledger;
    private @Nullable FatalNakReport refusal;
    private long missing;
    private long replays;
    private boolean inMidMessage;
    private long highestResponse = Long.MIN_VALUE;
    private long failedAt = Long.MAX_VALUE;
    private boolean reliable = true;
    private boolean sawRequests;
    private boolean finished;

    RequestStream(Direction direction) {
        this.direction = direction;
        window = new RequestWindow(direction);
        requestRules = new RequestRules(direction);
        responseRules = new ResponseRules(direction, window);
        messages = new MessageLog(direction);
        ledger = new TimeLedger(direction.context.surroundings.pauses);
        gaps = new SequenceGaps(direction);
        losses = new ProvenLosses(direction);
        rnr = new RnrTracker(direction, window);
        stalls = new StallTracker(direction, window, losses, rnr);
    }

    /** Returns whether the packet is a resend. */
    boolean onRequest(Packet packet, boolean damaged) {
        reliable = Service.of(packet.opcodeByte()) != Service.UC;
        window.applyMtu();
        long sequence = window.sequenceOf(packet.psn());
        Request request = sequence < window.next ? window.log.covering(sequence) : null;
        boolean intrudes = request != null && request.sequence < sequence && !request.isResumedBy(packet, sequence);
        if (damaged && (sequence > window.next || (sequence < window.next && request == null) || intrudes)) {
            return false; // the damage may be in the PSN
        }
        sawRequests = true;
        if (request != null
                && request.sequence < sequence
                && (!request.exact || request == window.log.last())
                && endsRead(request, packet, sequence)) {
            request = null;
        }
        boolean resend = request != null || sequence < window.forgotten;
        if (resend) {
            if (request != null && !damaged) {
                requestRules.checkResend(request, packet, sequence);
            }
            if (reliable && refusal == null) {
                stalls.onResend(packet, sequence, request);
            }
        } else {
            request = add(packet, sequence, damaged);
        }
        if (request != null) {
            Breach breach = direction.latestBreach;
            request.breach = breach != null && breach.packet() == packet ? breach : null;
            if (resend && request.answer != null && packet.needsResource()) {
                awaited.add(request, packet.nanos());
            }
            request.resent |= resend;
            request.damaged = damaged;
            request.lastSentNanos = packet.nanos();
        }
        ledger.charge(packet, doing(resend, inMidMessage ? Doing.IN_MID_MESSAGE : Doing.BETWEEN_MESSAGES));
        inMidMessage = !packet.endsMessage();
        losses.onRequest(packet, request, resend || !reliable);
        forgetOld();
        return resend || (request != null && request.late && stalls.awaitsResend());
    }

    /** A request inside a READ's assumed range either resumes it, or shows that the range is shorter. */
    private boolean endsRead(Request read, Packet packet, long sequence) {
        boolean fitsSomeMtu = PacketSizes.mtuForSpan(read.packet.remoteLength(), sequence - read.sequence) != 0;
        if ((read.exact || !fitsSomeMtu) && read.isResumedBy(packet, sequence)) {
            return false;
        }
        if (read.exact && !window.checkNumbering(read, packet, sequence)) {
            return false;
        }
        window.shorten(read, sequence);
        return true;
    }

    private Request add(Packet packet, long sequence, boolean damaged) {
        if (!reliable && sequence > window.next) {
            gaps.missing(window.next, sequence, packet, false);
        }
        Request request = window.add(packet, sequence);
        request.firstDamaged = damaged;
        direction.context.rememberedRequests++;
        if (request.late) {
            missing++;
            gaps.found(sequence, request.end);
        }
        if (!damaged) {
            requestRules.check(request, window.log.covering(sequence - 1));
        }
        stalls.onFirstSighting(request);
        return request;
    }

    /** Whether this request, which was just followed, is the first that the capture shows with its PSN. */
    public boolean isFirstSighting(Packet packet) {
        Request request = window.log.covering(window.sequenceOf(packet.psn()));
        return request != null && request.packet == packet;
    }

    /** The first packet of the message that has this PSN, if it is remembered. */
    public @Nullable Packet startOfMessage(int psn) {
        Request request = window.log.covering(window.sequenceOf(psn));
        while (request != null && !request.packet.startsMessage()) {
            request = window.log.covering(request.sequence - 1);
        }
        return request == null ? null : request.packet;
    }

    /** After the end: whether the capture missed requests that arrived. */
    public boolean hadGaps() {
        return gaps.reportedAny();
    }

    /** Counts a UD SEND, which stands alone. */
    public void onDatagram(Packet packet) {
        ledger.charge(packet, Doing.BETWEEN_MESSAGES);
        messages.add(new Request(packet, 0), Message.Status.SENT);
        losses.onRequest(packet, null, true);
    }

    /** Returns whether the packet repeats data that was sent before. */
    boolean onResponse(Packet packet, boolean damaged) {
        window.applyMtu();
        long sequence = window.sequenceOf(packet.psn());
        Syndrome.Kind kind = Syndrome.kind(packet.syndrome());
        boolean data = !packet.is(Operation.ACKNOWLEDGE);
        boolean firstPass = sequence > highestResponse;
        ledger.charge(
                packet,
                doing(data && !firstPass, packet.startsMessage() ? Doing.WAITING_FOR_AN_ANSWER : Doing.IN_MID_MESSAGE));
        Request request = window.log.covering(sequence);
        if (request != null
                && !request.exact
                && request.sequence < sequence
                && !damaged
                && packet.is(Operation.ATOMIC_ACKNOWLEDGE)) {
            // The READ is shorter than was assumed, and the atomic after it has not been seen.
            window.shorten(request, sequence);
            request = null;
        }
        losses.onResponse(packet, request);
        if (damaged && (request == null || kind != Syndrome.Kind.ACK)) {
            stalls.onDamagedResponse(packet);
            return false;
        }
        if (!damaged && !responseRules.admits(packet, sequence, request, sawRequests)) {
            return false;
        }
        if (damaged) {
            stalls.onDamagedResponse(packet);
        }
        if (packet.isLost()) {
            onNak(packet, sequence, request);
            return data && !firstPass;
        }
        long covered = kind == Syndrome.Kind.ACK ? sequence : sequence - 1;
        if (data && request != null && request.packet.needsResource()) {
            onData(packet, sequence, request);
        }
        highestResponse = Math.max(highestResponse, covered);
        acknowledge(covered, packet);
        stalls.onResponse(packet, sequence, firstPass);
        rnr.onResponse(packet, covered);
        onNak(packet, sequence, request);
        return data && !firstPass;
    }

    private Doing doing(boolean repeat, Doing otherwise) {
        if (rnr.isWaiting()) {
            return Doing.WAITING_FOR_A_RECEIVE;
        }
        return repeat || stalls.isStalled() ? Doing.RECOVERING : otherwise;
    }

    private void onNak(Packet packet, long sequence, @Nullable Request request) {
        Syndrome.Kind kind = Syndrome.kind(packet.syndrome());
        if (kind == Syndrome.Kind.ACK || refusal != null) {
            return;
        }
        if (kind == Syndrome.Kind.RNR_NAK) {
            rnr.onNak(packet, sequence, request);
        } else if (packet.syndrome() != Syndrome.PSN_SEQUENCE_ERROR) {
            refusal = new FatalNakReport(direction, window, packet, request);
            failedAt = sequence;
        } else if (!packet.isLost() && !rnr.explains(packet, sequence)) {
            stalls.onSequenceNak(packet, sequence, request);
        }
    }

    private void onData(Packet packet, long sequence, Request request) {
        request.responses++;
        if (sequence <= highestResponse) {
            replays++;
        } else if (highestResponse != Long.MIN_VALUE && sequence > highestResponse + 1) {
            Request before = window.log.covering(sequence - 1);
            missing += before != null && before.isRead() && before.exact ? sequence - highestResponse - 1 : 0;
        }
        if (sequence == request.nextResponse) {
            request.nextResponse++;
            request.overtaker = null;
        } else if (sequence > request.nextResponse && request.overtaker == null) {
            request.overtaker = packet;
        }
        if (!request.exact && packet.endsMessage()) {
            window.shorten(request, sequence + 1);
            request.exact = true;
        }
        if (sequence + 1 == request.end) {
            request.lastResponse = packet;
        }
        if (sequence + 1 == request.end && request.hasAllResponses()) {
            awaited.remove(request);
        }
    }

    /** Marks everything up to a sequence number as executed, and notes what of that the capture lacks. */
    private void acknowledge(long covered, Packet response) {
        if (covered <= window.acknowledged) {
            return;
        }
        long expected = Math.max(window.acknowledged + 1, window.forgotten);
        RequestLog log = window.log;
        for (int i = log.indexAt(expected); i < log.size() && log.get(i).sequence <= covered; i++) {
            Request request = log.get(i);
            if (request.sequence > expected) {
                gaps.missing(expected, request.sequence, response, true);
            }
            expected = request.end;
            if (request.end - 1 <= covered) {
                answer(request, response);
            }
        }
        boolean restOfUnseenRead = response.is(Operation.RDMA_READ_RESPONSE) && !response.startsMessage();
        if (expected <= covered && sawRequests) {
            gaps.missing(expected, restOfUnseenRead && expected == covered ? expected : covered + 1, response, true);
        }
        if (response.is(Operation.ACKNOWLEDGE)) {
            direction.host.longestRunDelivered =
                    Math.max(direction.host.longestRunDelivered, covered - window.acknowledged);
        }
        window.acknowledged = covered;
        window.next = Math.max(window.next, covered + 1);
    }

    private void answer(Request request, Packet response) {
        request.answer = response;
        awaited.onAnswered(request);
        if (request.packet.needsResource() && !request.hasAllResponses()) {
            awaited.add(request, response.nanos());
        }
        direction.host.largestDelivered = Math.max(direction.host.largestDelivered, request.packet.payloadLength());
        if (request.depth > 0) {
            if (request.lastResponse == response) {
                requestRules.checkDepth(window, request);
            } else if (request.overtaker == null) {
                request.overtaker = response;
            }
            window.outstanding--;
        }
        if (request.packet.needsResource() && request.hasAllResponses()) {
            long size = Math.min(request.packet.remoteLength(), Math.max(direction.mtu(), response.payloadLength()));
            direction.peer().host.largestDelivered =
                    (int) Math.max(direction.peer().host.largestDelivered, Math.max(0, size));
        }
    }

    private void forgetOld() {
        RequestLog log = window.log;
        while (log.size() > remembered()) {
            boolean settled = log.get(0).answer != null || !reliable || highestResponse == Long.MIN_VALUE;
            if (!settled
                    && log.size() <= MAX_REMEMBERED
                    && direction.context.rememberedRequests <= AnalysisState.MAX_REQUESTS) {
                return;
            }
            retire(log.removeFirst());
        }
    }

    private int remembered() {
        int all = direction.context.rememberedRequests;
        if (all <= AnalysisState.REQUEST_BUDGET) {
            return USUALLY_REMEMBERED;
        }
        return all <= 2 * AnalysisState.REQUEST_BUDGET ? FEW_REMEMBERED : FEW_REMEMBERED / 2;
    }

    private void retire(Request request) {
        direction.context.rememberedRequests--;
        window.forgotten = request.end;
        awaited.remove(request);
        if (request.depth > 0 && request.answer == null) {
            window.outstanding--;
        }
        boolean answered = request.answer != null || request.end - 1 <= window.acknowledged;
        losses.onRetire(request, answered);
        if (request.end > failedAt) {
            messages.add(request, request.sequence <= failedAt ? Message.Status.FAILED : Message.Status.FLUSHED);
            return;
        }
        if (request.answer != null
                && request.packet.needsResource()
                && !request.hasAllResponses()
                && !request.resent
                && !hasFailed()) {
            GapReports.missingResponses(direction, request);
        }
        messages.add(request, answered ? Message.Status.COMPLETED : Message.Status.SENT);
    }

    void finish() {
        if (finished) {
            return;
        }
        finished = true;
        ledger.chargeUnfinished(
                direction.context.endNanos, inMidMessage || (reliable && window.acknowledged < window.next - 1));
        boolean refused = refusal != null || direction.peer().wasRefused();
        failedAt = Math.min(failedAt, Math.min(stalls.finish(refused), rnr.finish(refused)));
        if (refusal != null) {
            refusal.report();
        }
        while (window.log.size() > 0) {
            retire(window.log.removeFirst());
        }
        messages.finish();
        gaps.finish();
    }

    boolean hasFailed() {
        return failedAt != Long.MAX_VALUE;
    }

    boolean wasRefused() {
        return refusal != null;
    }

    /** READs and atomics that the requester still waits for. */
    public int outstanding() {
        return window.outstanding + awaited.size();
    }

    public boolean hasRequests() {
        return sawRequests;
    }

    /** How far a PSN lies beyond the newest request (positive), before the first one (negative), or 0 within. */
    public long distanceOutside(int psn) {
        long sequence = window.sequenceOf(psn);
        return sequence >= window.next ? sequence - window.next + 1 : Math.min(0, sequence - window.first);
    }

    /** The request that used this PSN, if it is remembered. */
    public @Nullable Packet requestAt(int psn) {
        Request request = window.log.covering(window.sequenceOf(psn));
        return request == null ? null : request.packet;
    }

    /** Whether a request with this PSN would simply be the next one of a run. */
    public boolean isNext(int psn) {
        long sequence = window.sequenceOf(psn);
        Request last = window.log.last();
        return sequence == window.next
                || stalls.follows(sequence)
                || (last != null && !last.exact && sequence > last.sequence && sequence < last.end);
    }

    public boolean isAcknowledged(int psn) {
        return window.sequenceOf(psn) <= window.acknowledged;
    }

    /** The time since the last request or response. */
    public long idleNanos(long now) {
        return now - stalls.lastActivityNanos();
    }

    /** The MSN of the newest response, or -1. */
    public int latestMsn() {
        return responseRules.latestMsn();
    }

    Timeline timeline() {
        return ledger.summary(stalls.recoveries(), missing, Math.max(stalls.resends(), replays));
    }

    RequestTotals summary() {
        return messages.summary(
                stalls.resends(),
                stalls.lostNanos() + rnr.lostNanos(),
                highestResponse == Long.MIN_VALUE ? 0 : window.peakOutstanding,
                stalls.impliedTimeout(),
                stalls.impliedRetryCount());
    }
}
