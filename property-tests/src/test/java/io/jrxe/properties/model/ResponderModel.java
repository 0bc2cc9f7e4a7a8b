package io.jrxe.properties.model;

import static io.jrxe.properties.model.Promise.COMPLETES_ONCE_AND_IN_ORDER;
import static io.jrxe.properties.model.Promise.NO_KEY_WORKS_ONCE_CLOSED;
import static io.jrxe.properties.model.Promise.STATUS_IS_ALLOWED;

import io.jrxe.properties.world.Verb;
import io.jrxe.properties.world.Work;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WcStatus;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** Judges how far a responder got, how its receives completed, and what it refused. */
final class ResponderModel {
    private static final Set<AsyncEvent.Type> FATAL_EVENTS =
            EnumSet.of(AsyncEvent.Type.QP_REQ_ERR, AsyncEvent.Type.QP_ACCESS_ERR, AsyncEvent.Type.QP_FATAL);

    private ResponderModel() {}

    /** Returns the refusals that fit what the responder reported: none if it reported nothing. */
    static List<Refusal> check(Direction direction) {
        checkProgress(direction);
        List<Enum<?>> reports = new ArrayList<>();
        checkReceives(direction).ifPresent(reports::add);
        direction.responder.events.stream().filter(FATAL_EVENTS::contains).forEach(reports::add);
        if (reports.isEmpty()) {
            return List.of();
        }
        if (direction.cutShort.isPresent()) {
            Refusal refusal =
                    Refusal.accessViolation(direction.cutShort.orElseThrow(), 0, direction.responder.host.linux());
            STATUS_IS_ALLOWED.require(
                    reports.equals(List.of(refusal.report())),
                    "%s cut a READ short, and reported %s",
                    direction.responder,
                    reports);
            return List.of(refusal);
        }
        STATUS_IS_ALLOWED.require(
                reports.size() == 1 && direction.executedPsns < direction.postedPsns(),
                "%s reported %s, but can refuse only one request, and none that it executed",
                direction.responder,
                reports);
        Request request = direction.requestAt(direction.executedPsns);
        List<Refusal> possible = Refusal.possible(direction, request);
        List<Refusal> fitting = possible.stream()
                .filter(refusal ->
                        refusal.packet() == direction.executedPackets(request) && reports.contains(refusal.report()))
                .toList();
        STATUS_IS_ALLOWED.require(
                !fitting.isEmpty(),
                "%s refused packet %d of %s with %s; allowed: %s",
                direction.responder,
                direction.executedPackets(request),
                request,
                reports,
                possible);
        return fitting;
    }

    /** The packet at which a request takes its receive. */
    static int packetTakingReceive(Request request) {
        return request.verb == Verb.SEND ? 0 : request.packets - 1;
    }

    private static void checkProgress(Direction direction) {
        STATUS_IS_ALLOWED.require(
                direction.executedPsns >= 0 && direction.executedPsns <= direction.postedPsns(),
                "%s executed %d PSNs of %d posted",
                direction.responder,
                direction.executedPsns,
                direction.postedPsns());
        for (Request request : direction.requests) {
            int executed = direction.executedPackets(request);
            int checked = request.verb.takesSlot() ? Math.min(1, executed) : executed;
            NO_KEY_WORKS_ONCE_CLOSED.require(
                    !request.usesWindow() || request.foundOpen.nextClearBit(0) >= checked,
                    "%s executed packet %d of %s, which its window did not allow",
                    direction.responder,
                    request.foundOpen.nextClearBit(0),
                    request);
            int most = Refusal.certain(direction, request).map(Refusal::packet).orElse(request.packets);
            if (request.cannotBeSent()) {
                most = 0;
            } else if (request.work.takesReceive() && !request.receivePosted) {
                most = Math.min(most, packetTakingReceive(request));
            }
            STATUS_IS_ALLOWED.require(
                    executed <= most && (!request.verb.takesSlot() || executed % request.packets == 0),
                    "%s executed %d packets of %s, and had to stop at %d",
                    direction.responder,
                    executed,
                    request,
                    most);
        }
    }

    /** Successes for the messages executed, then perhaps one failure, which is returned, and then flushes. */
    private static Optional<WcStatus> checkReceives(Direction direction) {
        List<Request> posted = direction.requests.stream()
                .filter(request -> request.receivePosted)
                .toList();
        int filled = (int) posted.stream()
                .filter(request -> request.endPsn() <= direction.executedPsns)
                .count();
        int flushable = direction.isXrc() ? filled + receivesInUse(direction, filled) : posted.size();
        int due = direction.responder.stop == Party.Stop.MOVED_TO_RESET ? filled : flushable;
        List<Long> ids = direction.receiveOutcomes.stream().map(Outcome::id).toList();
        List<Long> dueIds =
                posted.stream().limit(due).map(request -> request.id).toList();
        COMPLETES_ONCE_AND_IN_ORDER.require(
                ids.equals(dueIds), "the receives of %s completed as %s, not %s", direction.responder, ids, dueIds);
        Optional<WcStatus> failure = Optional.empty();
        for (int i = 0; i < due; i++) {
            Outcome outcome = direction.receiveOutcomes.get(i);
            if (posted.get(i).failedToChangeWindow()) {
                WcStatus status = direction.responder.host.linux() ? WcStatus.REM_INV_REQ_ERR : WcStatus.MW_BIND_ERR;
                STATUS_IS_ALLOWED.require(
                        outcome.status() == status && posted.get(i).endPsn() == direction.executedPsns,
                        "%s cannot invalidate its key, so it must be the last to run; its receive completed as %s",
                        posted.get(i),
                        outcome);
            } else if (i == filled && !outcome.succeeded() && outcome.status() != WcStatus.WR_FLUSH_ERR) {
                failure = Optional.of(outcome.status());
            } else {
                STATUS_IS_ALLOWED.require(
                        i < filled ? outcome.equals(success(posted.get(i))) : outcome.status() == WcStatus.WR_FLUSH_ERR,
                        "the receive for %s, which %s executed, completed as %s",
                        posted.get(i),
                        i < filled ? "was" : "was not",
                        outcome);
            }
        }
        return failure;
    }

    /** An SRQ keeps its receives, except that of a SEND which has begun. A packet that is refused may have taken one too. */
    private static int receivesInUse(Direction direction, int filled) {
        if (direction.executedPsns == direction.postedPsns()) {
            return 0;
        }
        Request next = direction.requestAt(direction.executedPsns);
        boolean begun = next.receivePosted && direction.executedPackets(next) > packetTakingReceive(next);
        boolean mayBeBlamed =
                Refusal.possible(direction, next).stream().anyMatch(refusal -> refusal.report() instanceof WcStatus);
        return begun || (mayBeBlamed && direction.receiveOutcomes.size() > filled) ? 1 : 0;
    }

    private static Outcome success(Request request) {
        return new Outcome(
                request.id,
                WcStatus.SUCCESS,
                request.verb == Verb.SEND ? WcOpcode.RECV : WcOpcode.RECV_RDMA_WITH_IMM,
                request.length,
                request.work.has(Work.Option.IMMEDIATE) ? Optional.of(request.immediate) : Optional.empty(),
                request.work.has(Work.Option.INVALIDATE) ? OptionalInt.of(request.remoteKey) : OptionalInt.empty());
    }
}
