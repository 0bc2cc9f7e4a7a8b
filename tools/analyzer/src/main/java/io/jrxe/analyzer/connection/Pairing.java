package io.jrxe.analyzer.connection;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.stream.Allowance;
import io.jrxe.analyzer.stream.Lookahead;
import io.jrxe.analyzer.stream.Route;
import io.jrxe.analyzer.transport.Direction;
import io.jrxe.analyzer.transport.RequestStream;
import io.jrxe.wire.Operation;
import io.jrxe.wire.Syndrome;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the requests that a QP's responses answer. A packet names only the QP that it goes to, so without the CM the
 * two directions of a connection are tied by nothing but their PSNs.
 */
final class Pairing {
    /** A NAK for a lost first packet, or an ACK for packets that the capture lacks, is this near to a request. */
    private static final int NEAR = 256;

    private static final int MAX_CANDIDATES = 4_096;
    private static final int EAGER_ATTEMPTS = 32;
    private static final int RESPONSES_COMPARED = 64;

    final Allowance allowance = new Allowance(1, 32, 300_000);

    private final ConnectionTable table;
    private final Lookahead ahead;

    private static final class Candidate {
        final Connection connection;
        final long distance;
        final Map<Integer, Packet> comingRequests = new HashMap<>();
        int misfits;

        /** It has asked again since the latest response, which its own responder would not leave unanswered. */
        boolean asksAgain;

        Candidate(Connection connection, long distance) {
            this.connection = connection;
            this.distance = distance;
        }

        void expect(Packet request) {
            asksAgain |= requestAt(request.psn()) != null && (request.ackRequest() || request.needsResource());
            comingRequests.put(request.psn(), request);
        }

        void judge(Packet response) {
            asksAgain = false;
            Packet request = requestAt(response.psn());
            if (response.is(Operation.RDMA_READ_RESPONSE) && !response.startsMessage()) {
                return;
            }
            if (request == null || (!response.is(Operation.ACKNOWLEDGE) && !fits(response, request))) {
                misfits += 4;
            } else if (response.is(Operation.ACKNOWLEDGE)
                    && Syndrome.kind(response.syndrome()) == Syndrome.Kind.ACK
                    && (!request.ackRequest() || request.needsResource())) {
                misfits++;
            }
        }

        private @Nullable Packet requestAt(int psn) {
            Packet coming = comingRequests.get(psn);
            return coming != null ? coming : connection.forward.requests().requestAt(psn);
        }

        /** Whether an atomic's response, or the first of a READ's, is of the request's kind and length. */
        private static boolean fits(Packet response, Packet request) {
            boolean atomic = request.is(Operation.COMPARE_SWAP) || request.is(Operation.FETCH_ADD);
            if (!request.needsResource() || atomic != response.is(Operation.ATOMIC_ACKNOWLEDGE)) {
                return false;
            }
            long length = request.remoteLength();
            if (!request.is(Operation.RDMA_READ_REQUEST) || request.psn() != response.psn() || length < 0) {
                return true;
            }
            return response.endsMessage() ? response.payloadLength() == length : response.payloadLength() < length;
        }
    }

    Pairing(ConnectionTable table, Lookahead ahead) {
        this.table = table;
        this.ahead = ahead;
    }

    /** Pairs the half connection that carries this response, if the evidence allows it yet. */
    boolean attempt(Connection half, Packet response) {
        // When one direction was not captured nothing ever matches, so the search must not cost much for long.
        int attempts = half.unmatchedResponses++;
        if (attempts > EAGER_ATTEMPTS && Integer.bitCount(attempts) > 1 && attempts % 1024 != 0) {
            return false;
        }
        Map<ConnectionTable.QpKey, Candidate> candidates = candidates(half, response);
        if (candidates.isEmpty()) {
            return false;
        }
        boolean certain =
                candidates.size() == 1 && candidates.values().iterator().next().distance == 0;
        boolean moreResponses = !certain && compare(half.forward, response, candidates);
        int port = response.envelope().sourcePort();
        Candidate best = Collections.min(
                candidates.values(),
                Comparator.<Candidate>comparingInt(each -> each.misfits + (each.asksAgain ? 1 : 0))
                        .thenComparingLong(each -> Math.abs(each.distance))
                        .thenComparing(each -> each.connection.forward.sourcePort() != port));
        boolean nak = Syndrome.kind(response.syndrome()) != Syndrome.Kind.ACK;
        if (best.distance != 0 && !nak && (moreResponses || best.distance < 0)) {
            return false; // a later response may match exactly
        }
        table.pair(half, best.connection);
        return true;
    }

    /** Oldest first, which settles a tie: responders tend to answer in the order that they were asked. */
    private Map<ConnectionTable.QpKey, Candidate> candidates(Connection half, Packet response) {
        Map<ConnectionTable.QpKey, Candidate> candidates = new LinkedHashMap<>();
        int granted = allowance.grant(MAX_CANDIDATES);
        int[] scanned = {0};
        table.unpaired.visitNear(half.forward.route().reversedHosts(), half.service, response.psn(), NEAR, other -> {
            RequestStream requests = other.forward.requests();
            long distance = other == half || !requests.hasRequests()
                    ? Long.MAX_VALUE
                    : requests.distanceOutside(response.psn());
            if (Math.abs(distance) <= NEAR) {
                Route route = other.forward.route();
                Candidate candidate = new Candidate(other, distance);
                boolean sameDevice = route.port() != 0 && route.equals(half.forward.route());
                candidate.misfits = sameDevice ? 1 : 0;
                candidates.putIfAbsent(new ConnectionTable.QpKey(route, other.forward.destinationQp(), -1), candidate);
            }
            return ++scanned[0] < granted;
        });
        allowance.spend(scanned[0]);
        return candidates;
    }

    /** Plays the coming responses against each candidate's requests, and tells whether there are any. */
    private boolean compare(Direction responder, Packet first, Map<ConnectionTable.QpKey, Candidate> candidates) {
        candidates.values().forEach(each -> each.judge(first));
        int[] responses = {0};
        int enough = candidates.size() == 1
                ? 1
                : Math.max(2, Math.min(RESPONSES_COMPARED, MAX_CANDIDATES / candidates.size()));
        ahead.first(packet -> {
            if (packet.isResponse() && responder.carries(packet)) {
                candidates.values().forEach(each -> each.judge(packet));
                return ++responses[0] == enough;
            }
            Candidate sender = packet.isResponse()
                    ? null
                    : candidates.get(
                            new ConnectionTable.QpKey(Route.of(packet.envelope()), packet.destinationQp(), -1));
            if (sender != null) {
                sender.expect(packet);
            }
            return false;
        });
        return responses[0] > 0;
    }
}
