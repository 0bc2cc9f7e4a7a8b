package io.jrxe.analyzer.connection;

import io.jrxe.analyzer.decode.EventText;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Evidence;
import io.jrxe.analyzer.finding.Loss;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.stream.Route;
import io.jrxe.analyzer.summary.Handshake;
import io.jrxe.analyzer.transport.Direction;
import io.jrxe.analyzer.transport.state.AnalysisState;
import io.jrxe.text.Words;
import io.jrxe.wire.Timeouts;
import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmReasons;
import io.jrxe.wire.cm.CmType;
import io.jrxe.wire.cm.CmView;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The CM messages of one connection. */
final class CmExchange {
    record Step(Direction direction, boolean repeat) {}

    private record Sender(CmType type, boolean opener) {}

    /** All sendings of one message. */
    private static final class Sendings {
        final Packet first;
        final Direction direction;
        final Evidence evidence = new Evidence();
        long intervalNanos;
        int repeats;
        int lost;

        Sendings(Packet first, Direction direction) {
            this.first = first;
            this.direction = direction;
        }
    }

    final Connection connection;
    final long openerId;
    private final AnalysisState context;
    private final Route opener;
    private final Map<Sender, Sendings> sent = new LinkedHashMap<>(4);
    private @Nullable Packet request;
    private boolean finished;

    CmExchange(AnalysisState context, Connection connection, Route opener, long openerId) {
        this.context = context;
        this.connection = connection;
        this.opener = opener;
        this.openerId = openerId;
    }

    boolean isFinished() {
        return finished;
    }

    /** The route of the first message seen. */
    Route opener() {
        return opener;
    }

    @Nullable
    Packet request() {
        return request;
    }

    /** Whether a request reuses this conversation's id rather than repeating its request. */
    boolean isOtherThan(CmView newRequest) {
        CmView known = request == null ? null : request.cm();
        return known == null
                || known.transactionId() != newRequest.transactionId()
                || sent.containsKey(new Sender(CmType.RTU, true));
    }

    Step accept(Packet packet, CmView cm, boolean fromOpener) {
        Direction forward = connection.forward;
        Direction direction = fromOpener == forward.route().hosts().equals(opener) ? forward : forward.peer();
        connection.note(cm.type());
        Sender sender = new Sender(cm.type(), fromOpener);
        boolean repeat = sent.containsKey(sender);
        Sendings sendings = sent.computeIfAbsent(sender, unused -> new Sendings(packet, direction));
        sendings.evidence.add(packet);
        sendings.lost += packet.isLost() ? 1 : 0;
        if (repeat && sendings.repeats++ == 0) {
            sendings.intervalNanos = packet.nanos() - sendings.first.nanos();
        }
        if (!repeat) {
            switch (cm.type()) {
                case REQ, SIDR_REQ -> request = packet;
                case REJ -> reportReject(packet, direction, (int) cm.get(CmField.REASON));
                case SIDR_REP -> reportResolution(packet, direction, (int) cm.get(CmField.STATUS));
                default -> {}
            }
            CmView asked = request == null ? null : request.cm();
            if (asked != null && asked.type() == CmType.REQ && (cm.type() == CmType.REQ || cm.type() == CmType.REP)) {
                connection.handshake = Handshake.of(asked, cm.type() == CmType.REP ? cm : null);
            }
        }
        return new Step(direction, repeat);
    }

    private String wanted() {
        CmView cm = request == null ? null : request.cm();
        return cm == null ? "" : " to " + EventText.service(cm.get(CmField.SERVICE_ID));
    }

    private void reportReject(Packet reject, Direction direction, int reason) {
        String advice = switch (reason) {
            case CmReasons.INVALID_SERVICE_ID ->
                "Nothing listens there. Start the server first, and check its port and the address that it binds.";
            case CmReasons.CONSUMER_REJECT ->
                "The peer's application called rdma_reject, or closed the id without accepting: see its log and the reject's private data.";
            case CmReasons.STALE_CONNECTION ->
                "The peer still has an old connection to this QP number. Try again with a new QP.";
            case CmReasons.TIMEOUT ->
                "The sender gave up waiting: look for lost CM messages, or an application slow to call rdma_accept.";
            case CmReasons.INVALID_PATH_MTU -> "Lower the path MTU to what both ports support.";
            case CmReasons.TOO_FEW_RESPONDER_RESOURCES -> "Lower initiator_depth to what the peer's device supports.";
            default -> "Compare the connection parameters of the two ends, and see the rejecting side's kernel log.";
        };
        context.findings.add(connection
                .forward
                .occurrence(Code.CM_REJECTED, Severity.ERROR, "")
                .at(reject.psn(), Evidence.of(request, reject))
                .summary(direction.name() + " rejected the connection" + wanted() + " with reason " + reason + " ("
                        + CmReasons.reject(reason) + ").")
                .effect("RDMA_CM_EVENT_REJECTED with status " + reason + ".")
                .advice(advice));
    }

    private void reportResolution(Packet reply, Direction direction, int status) {
        if (status != 0) {
            context.findings.add(connection
                    .forward
                    .occurrence(Code.CM_REJECTED, Severity.ERROR, "")
                    .at(reply.psn(), Evidence.of(request, reply))
                    .summary(direction.name() + " refused the UD service request" + wanted() + " with status " + status
                            + " (" + CmReasons.resolution(status) + ").")
                    .effect("RDMA_CM_EVENT_UNREACHABLE with status " + status + ".")
                    .advice("Check that the server listens on that port in the UDP port space, and accepts."));
        }
    }

    void finish() {
        if (finished) {
            return;
        }
        finished = true;
        boolean reported = false;
        for (Map.Entry<Sender, Sendings> entry : sent.entrySet()) {
            List<CmType> answers = answersTo(entry.getKey().type);
            // One lost message makes both ends repeat, so only the first repeat of each phase is a finding.
            boolean setUp = entry.getKey().type != CmType.DREQ;
            if (entry.getValue().repeats > 0 && !answers.isEmpty() && !(reported && setUp)) {
                reportRepeat(entry.getKey(), entry.getValue(), answers);
                reported = true;
            }
        }
        if (!reported) {
            checkLateReply();
            reportHarmlessLosses();
        }
    }

    private static List<CmType> answersTo(CmType type) {
        return switch (type) {
            case REQ -> List.of(CmType.REP, CmType.REJ);
            case REP -> List.of(CmType.RTU, CmType.REJ, CmType.DREQ);
            case DREQ -> List.of(CmType.DREP);
            case SIDR_REQ -> List.of(CmType.SIDR_REP);
            default -> List.of();
        };
    }

    private void reportRepeat(Sender sender, Sendings sendings, List<CmType> answers) {
        Sendings answer = answers.stream()
                .map(type -> sent.get(new Sender(type, !sender.opener)))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        boolean stalled = sent.containsKey(new Sender(CmType.MRA, !sender.opener));
        boolean failed =
                answer == null && !stalled && sendings.repeats > 1 && sender.type != CmType.DREQ && !context.cutShort;
        Direction way = sendings.direction;
        String cause;
        Loss loss = null;
        if (sendings.lost > 0) {
            cause = "It was lost on the way to " + way.peer().name() + ".";
            loss = Loss.of(sendings.first);
        } else if (answer != null && answer.lost > 0) {
            cause = "The answer was lost on the way from " + way.peer().name() + ".";
            loss = Loss.of(answer.first);
        } else if (stalled) {
            cause = "The peer had it and sent an MRA, so its application was slow to answer.";
        } else {
            cause = answer == null ? "The capture has no answer to it." : "It or its answer was lost.";
        }
        context.findings.add(
                connection
                        .forward
                        .occurrence(Code.CM_RETRY, failed ? Severity.ERROR : Severity.WARNING, sender.type.name())
                        .at(sendings.first.psn(), sendings.evidence.add(answer == null ? null : answer.first))
                        .marking(loss)
                        .summary(way.name() + " repeated its " + sender.type + " "
                                + Words.times(sendings.repeats)
                                + (sendings.repeats == 1 ? ", after " : ", first after ")
                                + Words.time(sendings.intervalNanos) + ". " + cause)
                        .effect(
                                failed
                                        ? "RDMA_CM_EVENT_UNREACHABLE, once the retries are used up."
                                        : (sender.type == CmType.DREQ ? "Disconnecting" : "Connecting")
                                                + " takes that much longer.")
                        .advice(
                                answer == null && !stalled
                                        ? "Check that the peer has an RDMA device on that address, and that routes and firewalls pass UDP port 4791."
                                        : "CM messages are unreliable datagrams with a slow timer. Look for drops on the path, and accept connections promptly."));
    }

    /** From the requester's end, a lost REP shows only as one that takes as long as the peer's timer. */
    private void checkLateReply() {
        CmView cm = request == null ? null : request.cm();
        Sendings reply = sent.get(new Sender(CmType.REP, false));
        if (request == null || cm == null || reply == null || cm.type() != CmType.REQ) {
            return;
        }
        long delay = reply.first.nanos() - request.nanos();
        if (delay
                >= Math.max(TimeUnit.SECONDS.toNanos(1), Timeouts.ackTimeoutNanos((int)
                        cm.get(CmField.LOCAL_CM_TIMEOUT)))) {
            context.findings.add(connection
                    .forward
                    .occurrence(Code.CM_RETRY, Severity.NOTE, "late")
                    .at(reply.first.psn(), Evidence.of(request, reply.first))
                    .summary(
                            "The REP came " + Words.time(delay)
                                    + " after the REQ, longer than the CM timeout. Either an earlier REP was lost before the capture point, or the application was slow to accept.")
                    .effect("Connecting takes that much longer.")
                    .advice("Capture at " + reply.direction.name() + " to tell which."));
        }
    }

    private void reportHarmlessLosses() {
        sent.forEach((sender, sendings) -> {
            if (sendings.lost > 0) {
                Code code = answersTo(sender.type).isEmpty() ? Code.RESPONSE_LOST : Code.REQUEST_LOST;
                context.findings.add(connection
                        .forward
                        .occurrence(code, Severity.WARNING, "CM")
                        .at(sendings.first.psn(), sendings.evidence)
                        .marking(Loss.of(sendings.first))
                        .summary("The CM's " + sender.type + " was lost on the way from "
                                + sendings.direction.name()
                                + ", and nothing was repeated while the captures ran.")
                        .effect("A delay at most.")
                        .advice("Look for drops along the path."));
            }
        });
    }
}
