package io.jrxe.properties.model;

import static io.jrxe.properties.model.Promise.COMPLETES_ONCE_AND_IN_ORDER;
import static io.jrxe.properties.model.Promise.STATES_AND_EVENTS_ARE_RIGHT;
import static io.jrxe.properties.model.Promise.STATUS_IS_ALLOWED;

import io.jrxe.properties.world.Flaw;
import io.jrxe.properties.world.Retries;
import io.jrxe.properties.world.Verb;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WcStatus;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** Judges a send queue's completions: some successes, at most one failure that has a cause, and then flushes. */
public final class RequesterModel {
    private final Direction direction;
    private final Party requester;
    private final List<Refusal> peerRefusals;
    private final boolean refusedPeer;

    /**
     * @param peerRefusals the ways in which the peer may have refused a request of ours, given what it reported
     * @param refusedPeer whether this QP refused a request of the peer's
     */
    RequesterModel(Direction direction, List<Refusal> peerRefusals, boolean refusedPeer) {
        this.direction = direction;
        this.requester = direction.requester;
        this.peerRefusals = peerRefusals;
        this.refusedPeer = refusedPeer;
    }

    void check() {
        List<Request> requests = direction.requests;
        List<Outcome> outcomes = direction.sendOutcomes;
        int successes = (int) outcomes.stream().takeWhile(Outcome::succeeded).count();
        List<Outcome> failures = outcomes.subList(successes, outcomes.size());
        boolean wasReset = requester.stop == Party.Stop.MOVED_TO_RESET;
        // A failure always completes, so the failures are the last requests. RESET discards the last ones instead.
        int succeeded = wasReset ? direction.knownFinished : Math.max(0, requests.size() - failures.size());
        List<Long> due = requests.stream()
                .filter(request -> request.index < succeeded ? request.signaled : !wasReset)
                .map(request -> request.id)
                .toList();
        List<Long> ids = outcomes.stream().map(Outcome::id).toList();
        COMPLETES_ONCE_AND_IN_ORDER.require(ids.equals(due), "%s completed %s, not %s", requester, ids, due);

        checkSuccesses(requests.subList(0, succeeded));
        for (int i = 0; i < failures.size(); i++) {
            Request request = requests.get(succeeded + i);
            Set<WcStatus> allowed = i == 0 ? allowedFailures(request) : Set.of(WcStatus.WR_FLUSH_ERR);
            WcStatus status = failures.get(i).status();
            STATUS_IS_ALLOWED.require(
                    allowed.contains(status),
                    "%s of %s %s; allowed failures: %s",
                    request,
                    requester,
                    i == 0 && status == WcStatus.WR_FLUSH_ERR && requester.stop == Party.Stop.WORLD_ENDED
                            ? "never finished"
                            : "ended with " + status,
                    allowed);
        }
        checkCauseOfErr(!failures.isEmpty() && failures.get(0).status() != WcStatus.WR_FLUSH_ERR);

        // Responses are taken in order. Before a RESET, unsignaled requests may have finished unseen.
        int oldestUnfinished = succeeded;
        while (wasReset && oldestUnfinished < requests.size() && !requests.get(oldestUnfinished).signaled) {
            oldestUnfinished++;
        }
        new MemoryModel(direction).check(succeeded, oldestUnfinished + 1);
    }

    private void checkSuccesses(List<Request> succeeded) {
        int next = 0;
        for (Request request : succeeded) {
            STATUS_IS_ALLOWED.require(
                    request.endPsn() <= direction.executedPsns, "%s succeeded, but was not executed", request);
            STATUS_IS_ALLOWED.require(
                    request.work.flaw() != Flaw.BAD_LOCAL_KEY, "%s succeeded with a bad lkey", request);
            STATUS_IS_ALLOWED.require(
                    !request.verb.isLocal() || request.windowChanged.orElse(false),
                    "%s succeeded, but did not or could not change its window",
                    request);
            if (request.signaled) {
                Outcome outcome = direction.sendOutcomes.get(next++);
                STATUS_IS_ALLOWED.require(outcome.equals(success(request)), "%s completed as %s", request, outcome);
            }
        }
    }

    private void checkCauseOfErr(boolean sendFailed) {
        int causes = (sendFailed ? 1 : 0) + (refusedPeer ? 1 : 0) + (requester.stop == Party.Stop.NOT_STOPPED ? 0 : 1);
        STATES_AND_EVENTS_ARE_RIGHT.require(
                causes == 1,
                "%s must stop for exactly one cause; a send failed: %s, it refused a request: %s, the application: %s",
                requester,
                sendFailed,
                refusedPeer,
                requester.stop);
    }

    private Set<WcStatus> allowedFailures(Request request) {
        Set<WcStatus> allowed = EnumSet.noneOf(WcStatus.class);
        Retries retries = requester.settings.retries();
        if (refusedPeer
                || requester.stop == Party.Stop.MOVED_TO_ERR
                || (requester.stop == Party.Stop.WORLD_ENDED && mayWaitForEver(request))) {
            allowed.add(WcStatus.WR_FLUSH_ERR);
        }
        if (request.verb.isLocal()) {
            if (request.failedToChangeWindow()) {
                allowed.add(WcStatus.MW_BIND_ERR);
            }
            return allowed;
        }
        if (request.cannotBeSent()) {
            allowed.add(WcStatus.LOC_PROT_ERR);
            return allowed;
        }
        if (request.work.flaw() == Flaw.BAD_LOCAL_KEY && request.endPsn() <= direction.executedPsns) {
            allowed.add(WcStatus.LOC_PROT_ERR);
        }
        if (direction.refusedIndex() == request.index) {
            peerRefusals.forEach(refusal -> allowed.add(refusal.status()));
        }
        // Only a duplicated or delayed packet can still be executed after the last RNR NAK.
        boolean stoppedAtReceive =
                direction.executedPsns == request.firstPsn + ResponderModel.packetTakingReceive(request);
        if (request.receiveWasLate && retries.rnrCount() < 7 && (stoppedAtReceive || direction.faultCost > 0)) {
            allowed.add(WcStatus.RNR_RETRY_EXC_ERR);
        }
        if (!requester.retriesForEver() && (direction.faultCost > retries.count() || mayNeverBeAnswered(request))) {
            allowed.add(WcStatus.RETRY_EXC_ERR);
        }
        return allowed;
    }

    private boolean mayWaitForEver(Request request) {
        if (request.verb.isLocal()) {
            return false;
        }
        boolean hasNoTimer = requester.settings.retries().timeout() == 0;
        return (request.verb.takesSlot() && requester.depths.ord() == 0)
                || (hasNoTimer && direction.faultCost > 0)
                || ((hasNoTimer || requester.retriesForEver()) && mayNeverBeAnswered(request));
    }

    /** The peer is gone and its NAK, if it sent one, was lost; or a retry found its slot reused or its window closed. */
    private boolean mayNeverBeAnswered(Request request) {
        boolean lossy = direction.faultCost > 0;
        int executed = direction.requestsBefore(direction.executedPsns);
        boolean slotReused = request.verb.takesSlot()
                && request.index < executed
                && direction.slotsIn(request.index, executed) > direction.overrunIrd;
        return (requester.outlivedPeer && (peerRefusals.isEmpty() || lossy))
                || (lossy
                        && (slotReused
                                || (request.verb == Verb.READ && request.index < executed && !request.keyIsOpen())));
    }

    public static Outcome success(Request request) {
        WcOpcode opcode = switch (request.verb) {
            case SEND -> WcOpcode.SEND;
            case WRITE -> WcOpcode.RDMA_WRITE;
            case READ -> WcOpcode.RDMA_READ;
            case FETCH_ADD -> WcOpcode.FETCH_ADD;
            case COMPARE_SWAP -> WcOpcode.COMP_SWAP;
            case ATOMIC_WRITE -> WcOpcode.ATOMIC_WRITE;
            case FLUSH -> WcOpcode.FLUSH;
            case BIND -> request.work.key().isFast() ? WcOpcode.REG_MR : WcOpcode.BIND_MW;
            case LOCAL_INVALIDATE -> WcOpcode.LOCAL_INV;
        };
        return new Outcome(
                request.id, WcStatus.SUCCESS, opcode, request.local.length(), Optional.empty(), OptionalInt.empty());
    }
}
