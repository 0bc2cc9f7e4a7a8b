package io.jrxe.analyzer.rpc;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Occurrence;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.transport.state.Sender;
import io.jrxe.text.Words;
import org.jspecify.annotations.Nullable;

/** A caller's unanswered calls against the credits that it was granted (RFC 8166, section 3.3.1). */
final class Credits {
    /** Fewer calls than these at the limit are a burst, unless they wait long. */
    private static final int MANY_FILLS = 8;

    private static final long LONG_WAIT_NANOS = 1_000_000_000;

    long granted = -1;
    int peak;
    long nanosAtLimit;

    private final Evidence fills = new Evidence();
    private long asked;
    private long mostGranted;
    private long scarceGrant;
    private long fillCount;
    private boolean atLimit;
    private boolean busy;
    private long busyNanos;
    private long lastNanos;
    private @Nullable Packet grant;
    private @Nullable Packet emptyGrant;
    private @Nullable Excess excess;

    private record Excess(Packet call, Packet grant, int outstanding, long allowed) {}

    void onCall(Packet call, long credits, int outstanding) {
        asked = credits;
        peak = Math.max(peak, outstanding);
        update(call, outstanding);
        if (atLimit) {
            if (++fillCount <= MANY_FILLS) {
                fills.add(grant).add(call);
            }
            scarceGrant = Math.max(scarceGrant, granted);
        }
        // A lower grant may not have reached the caller yet, so only the highest proves anything.
        if (grant != null && outstanding > mostGranted && excess == null) {
            excess = new Excess(call, grant, outstanding, mostGranted);
        }
    }

    void onReply(Packet reply, long credits, int outstanding) {
        granted = credits;
        mostGranted = Math.max(mostGranted, Math.max(1, credits));
        grant = reply;
        emptyGrant = emptyGrant == null && credits == 0 ? reply : emptyGrant;
        update(reply, outstanding);
    }

    private void update(Packet packet, int outstanding) {
        passTime(packet.nanos());
        busy = outstanding > 0;
        atLimit = grant != null && outstanding >= Math.max(1, granted);
    }

    void passTime(long nanos) {
        long passed = Math.max(0, nanos - lastNanos);
        busyNanos += busy ? passed : 0;
        nanosAtLimit += atLimit ? passed : 0;
        lastNanos = Math.max(lastNanos, nanos);
    }

    /** The counts of outstanding calls hold only if the capture is complete. */
    void report(Sender client, boolean complete) {
        if (emptyGrant != null) {
            client.context.findings.add(client.occurrence(Code.RPC_CREDITS_EXHAUSTED, Severity.WARNING, "none")
                    .at(-1, Evidence.of(emptyGrant))
                    .summary("The server " + client.peer().name() + " granted 0 credits, which RFC 8166 forbids.")
                    .effect("A client that obeys can never call again. Linux's takes it as 1.")
                    .advice("Fix the server: each reply must grant at least one credit."));
        } else if (complete && excess != null) {
            client.context.findings.add(exceeded(client, excess));
        } else if (complete && scarceGrant < asked && (fillCount >= MANY_FILLS || nanosAtLimit >= LONG_WAIT_NANOS)) {
            client.context.findings.add(exhausted(client));
        }
    }

    private static Occurrence exceeded(Sender client, Excess excess) {
        return client.occurrence(Code.RPC_CREDITS_EXCEEDED, Severity.WARNING, "")
                .at(excess.call.psn(), Evidence.of(excess.grant, excess.call))
                .summary("The client " + client.name() + " had " + excess.outstanding
                        + " calls unanswered, though the server never granted more than "
                        + Words.count(excess.allowed, "credit") + ".")
                .effect(
                        "The server may have no receive for such a call. The RNR NAK then ends the connection if rnr_retry is 0, as on Linux.")
                .advice("Fix the client: a call keeps its credit until its reply comes, even if it has been given up.");
    }

    private Occurrence exhausted(Sender client) {
        // A mount is idle for most of its life, which must not hide what happens when it is used.
        long span = Math.max(1, busyNanos);
        return client.occurrence(
                        Code.RPC_CREDITS_EXHAUSTED, 2 * nanosAtLimit >= span ? Severity.WARNING : Severity.NOTE, "")
                .at(-1, fills)
                .costing(0, nanosAtLimit)
                .summary("The client " + client.name() + " had no credit left for " + Words.time(nanosAtLimit) + ", "
                        + 100 * nanosAtLimit / span + "% of the time that it had calls out. It asked for " + asked
                        + " and the server granted "
                        + scarceGrant + ", and it took the last one " + Words.times(fillCount) + ".")
                .effect("Any further call waits in the client, and that wait does not show on the wire.")
                .advice(
                        "If replies are slow, look at the server first. Otherwise let it grant more (on Linux, sunrpc.svc_rdma.max_requests),"
                                + " or use more connections (nconnect).");
    }
}
