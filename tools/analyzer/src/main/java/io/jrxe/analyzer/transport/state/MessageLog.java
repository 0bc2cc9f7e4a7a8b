package io.jrxe.analyzer.transport.state;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.summary.Message;
import io.jrxe.analyzer.summary.Message.Status;
import io.jrxe.analyzer.summary.RequestTotals;
import io.jrxe.wire.Header;
import io.jrxe.wire.Operation;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Service;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Rebuilds messages from requests in sequence order, and totals them. */
public final class MessageLog {
    private final Sender sender;
    private final Map<Operation, long[]> totals = new EnumMap<>(Operation.class);
    private final Map<Status, long[]> outcomes = new EnumMap<>(Status.class);
    private final Latencies latencies;
    private long goodBytes;
    private long firstNanos = Long.MAX_VALUE;
    private long lastNanos = Long.MIN_VALUE;

    private @Nullable Request first;
    private @Nullable Request last;
    private long bytes;

    /** How much of the message in progress is known to have arrived, and when that was known. */
    private long arrivedBytes;

    private long arrivedNanos;
    private Status status = Status.SENT;
    private boolean failed;

    public MessageLog(Sender sender) {
        this.sender = sender;
        latencies = new Latencies(sender.context);
    }

    public static String operationName(Packet packet) {
        return name(Objects.requireNonNull(packet.opcode()).operation());
    }

    private static String name(Operation operation) {
        return switch (operation) {
            case RDMA_WRITE -> "WRITE";
            case RDMA_READ_REQUEST -> "READ";
            default -> operation.name();
        };
    }

    public void add(Request request, Status outcome) {
        Packet packet = request.packet;
        if (first != null && packet.startsMessage()) {
            finish();
        }
        if (first == null) {
            first = request;
            bytes = 0;
            arrivedBytes = 0;
            status = outcome;
        } else if (last != null && request.sequence > last.end && request.sequence - last.end < Psn.WINDOW) {
            bytes += (request.sequence - last.end) * sender.mtu(); // MIDDLE packets that the capture lacks
        }
        last = request;
        status = status == Status.FAILED ? status : outcome;
        if (request.isRead()) {
            bytes += Math.max(0, packet.remoteLength());
        } else {
            bytes += packet.has(Header.ATOMIC_ETH) ? Long.BYTES : packet.payloadLength();
        }
        noteArrival(request, outcome);
        if (packet.endsMessage()) {
            finish();
        }
    }

    /** UC and UD have no answers, so what they send counts as arrived. */
    private void noteArrival(Request request, Status outcome) {
        Service service = Service.of(request.packet.opcodeByte());
        if (outcome != Status.COMPLETED && service != Service.UC && service != Service.UD) {
            return;
        }
        // A later response covers a READ whose own were lost. If it was asked for again in vain, the rest never came.
        boolean cutOff = request.packet.needsResource() && request.resent && request.lastResponse == null;
        arrivedBytes = cutOff ? Math.min(bytes, (request.nextResponse - request.sequence) * sender.mtu()) : bytes;
        Packet answer = request.lastResponse != null ? request.lastResponse : request.answer;
        arrivedNanos = (answer != null ? answer : request.packet).nanos();
    }

    /** Ends the message in progress, if there is one. */
    public void finish() {
        if (first == null || last == null) {
            return;
        }
        // The request that failed may be one that the capture lacks.
        Status outcome = status == Status.FLUSHED && !failed ? Status.FAILED : status;
        failed |= outcome == Status.FAILED;
        Packet answer = last.lastResponse != null ? last.lastResponse : last.answer;
        long latency =
                outcome == Status.COMPLETED && answer != null ? Math.max(0, answer.nanos() - first.packet.nanos()) : -1;
        long[] total = totals.computeIfAbsent(
                Objects.requireNonNull(first.packet.opcode()).operation(), unused -> new long[2]);
        total[0]++;
        total[1] += bytes;
        outcomes.computeIfAbsent(outcome, unused -> new long[1])[0]++;
        if (outcome == Status.COMPLETED || (outcome == Status.SENT && arrivedBytes > 0)) {
            goodBytes += arrivedBytes;
            firstNanos = Math.min(firstNanos, first.packet.nanos());
            lastNanos = Math.max(lastNanos, arrivedNanos);
        }
        if (outcome != Status.COMPLETED && goodBytes > 0) {
            lastNanos = Math.max(lastNanos, last.lastSentNanos); // trying in vain takes time too
        }
        if (latency >= 0 && first.packet.startsMessage()) {
            latencies.record(latency);
        }
        if (sender.context.hasRoomForMessage()) {
            Long immediate = last.packet.has(Header.IMMDT)
                    ? Long.valueOf(Integer.toUnsignedLong(last.packet.view().immediateData()))
                    : null;
            Long original = answer != null && answer == last.lastResponse && answer.has(Header.ATOMIC_ACK_ETH)
                    ? Long.valueOf(answer.view().originalValue())
                    : null;
            sender.context
                    .messages()
                    .add(new Message(
                            sender.serial(),
                            0,
                            first.packet.frame(),
                            first.packet.nanos(),
                            operationName(first.packet),
                            first.packet.psn(),
                            last.end - first.sequence,
                            bytes,
                            outcome,
                            latency,
                            immediate,
                            first.packet.srqNumber() < 0 ? null : Integer.valueOf(first.packet.srqNumber()),
                            original,
                            first.packet.rpcRole()));
        }
        first = null;
        last = null;
    }

    public RequestTotals summary(
            long resends, long recoveryNanos, int peakOutstanding, int impliedTimeout, int impliedRetryCount) {
        Map<String, RequestTotals.Total> operations = new LinkedHashMap<>();
        totals.forEach(
                (operation, total) -> operations.put(name(operation), new RequestTotals.Total(total[0], total[1])));
        Map<Status, Long> counts = new EnumMap<>(Status.class);
        outcomes.forEach((outcome, count) -> counts.put(outcome, count[0]));
        double goodput = lastNanos > firstNanos ? 8e9 * (double) goodBytes / (double) (lastNanos - firstNanos) : 0;
        return new RequestTotals(
                operations,
                counts,
                goodput,
                latencies.summary(),
                resends,
                recoveryNanos,
                peakOutstanding,
                impliedTimeout,
                impliedRetryCount);
    }
}
