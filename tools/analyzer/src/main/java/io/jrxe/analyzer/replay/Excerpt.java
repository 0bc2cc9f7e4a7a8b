package io.jrxe.analyzer.replay;

import io.jrxe.analyzer.Analysis;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.summary.ConnectionSummary;
import io.jrxe.analyzer.summary.DirectionSummary;
import io.jrxe.analyzer.transport.state.SerialDistance;
import io.jrxe.wire.Operation;
import io.jrxe.wire.Psn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The packets around the first occurrence of a finding. An offset counts PSNs from the one that the finding names. */
final class Excerpt {
    private static final int MAX_OFFSET = 1 << 16;
    private static final int MAX_RESPONSES = 1 << 14;

    final Finding finding;
    final ConnectionSummary connection;
    final DirectionSummary requester;

    /** Each request once, by offset, up to the first that was sent after the requester went back. */
    final NavigableMap<Integer, Packet> requests = new TreeMap<>();

    /** The responses for the finding's PSN and those after it. */
    final List<Packet> responses = new ArrayList<>();

    final List<Packet> evidence = new ArrayList<>();

    /** How many of the responses came before the requester went back, or -1 if it never did. */
    int responsesBeforeResend = -1;

    private final Set<Long> unseen = new HashSet<>();
    private final Set<Integer> forward;
    private final Set<Integer> backward;
    private int largestPayload;

    /** Reads the capture again. */
    Excerpt(Analysis analysis, ConnectionSummary connection, Finding finding) throws IOException {
        this.finding = finding;
        this.connection = connection;
        requester = connection.directions().get(finding.direction());
        forward = new HashSet<>(requester.serials());
        backward = new HashSet<>(
                connection.directions().get(1 - finding.direction()).serials());
        unseen.addAll(finding.frames());
        finding.otherEndFrames().forEach(frame -> unseen.add(-frame));
        Set<Long> frames = Set.copyOf(unseen);
        analysis.run((packet, direction, resend, outstanding) -> {
            if (frames.contains(packet.frame())) {
                evidence.add(packet);
            }
            accept(packet, direction, resend);
            unseen.remove(packet.frame());
        });
    }

    private void accept(Packet packet, int direction, boolean resend) {
        int offset = offset(packet);
        if (packet.opcode() == null
                || packet.isManagement()
                || packet.is(Operation.CONGESTION_NOTIFICATION)
                || Math.abs(offset) > MAX_OFFSET) {
            return;
        }
        if (packet.isResponse() && backward.contains(direction)) {
            largestPayload = Math.max(largestPayload, packet.payloadLength());
            if (offset >= 0 && responses.size() < MAX_RESPONSES) {
                responses.add(packet);
            }
        } else if (!packet.isResponse() && forward.contains(direction)) {
            largestPayload = Math.max(largestPayload, packet.payloadLength());
            if (resend && responsesBeforeResend < 0 && requests.ceilingKey(0) != null) {
                responsesBeforeResend = responses.size();
            }
            if (offset <= 0 || resend || (responsesBeforeResend < 0 && !unseen.isEmpty())) {
                requests.putIfAbsent(offset, packet);
            }
        }
    }

    int offset(Packet packet) {
        return SerialDistance.between(finding.psn(), packet.psn());
    }

    int psn(int offset) {
        return Psn.of((long) finding.psn() + offset);
    }

    /** The connection's, or else a usual one that the packets fit. */
    int mtu() {
        int shown = requester.mtu() > 0 ? requester.mtu() : connection.mtu();
        return shown > 0
                ? shown
                : Stream.of(1024, 2048, 4096)
                        .filter(mtu -> mtu >= largestPayload)
                        .min(Comparator.naturalOrder())
                        .orElse(4096);
    }

    /** The responses with this PSN. */
    Stream<Packet> answers(int offset) {
        return responses.stream().filter(packet -> offset(packet) == offset);
    }
}
