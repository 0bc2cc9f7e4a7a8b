package io.jrxe.analyzer.connection;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.stream.Lookahead;
import io.jrxe.analyzer.stream.Route;
import io.jrxe.analyzer.transport.Direction;
import io.jrxe.analyzer.transport.RequestStream;
import io.jrxe.analyzer.transport.state.SerialDistance;
import io.jrxe.wire.Header;
import io.jrxe.wire.Operation;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Service;
import io.jrxe.wire.Syndrome;

/** Tells, without the CM, when a QP number has passed to a new connection. */
final class QpReuse {
    /** No requester has this many packets in flight, and a capture rarely misses as many. */
    private static final int FAR = 1 << 16;

    private static final int ANSWER_REACH = 4_096;
    private static final long IDLE_NANOS = 1_000_000_000;

    /** Longer than the timeouts in common use. */
    private static final long LONG_IDLE_NANOS = 30 * IDLE_NANOS;

    private QpReuse() {}

    static boolean beginsAnew(Connection connection, Direction direction, Packet request, Lookahead ahead) {
        if (Service.of(request.opcodeByte()) != connection.service) {
            return true;
        }
        RequestStream stream = direction.requests();
        if (!stream.hasRequests() || !request.startsMessage() || stream.isNext(request.psn())) {
            return false;
        }
        long distance = stream.distanceOutside(request.psn());
        long idle = stream.idleNanos(request.nanos());
        Route back = direction.route().reversedHosts();
        Packet answer = ahead.first(packet -> packet.has(Header.AETH)
                && (direction.peer().carries(packet)
                        || (back.carries(packet.envelope())
                                && !direction.carries(packet)
                                && distance != 0
                                && answers(packet, request))));
        if (answer != null && direction.peer().carries(answer) && stream.latestMsn() >= 0) {
            if (!answers(answer, request)) {
                return false;
            }
            // A new QP counts its messages from zero again.
            int advance = SerialDistance.between(stream.latestMsn(), answer.msn());
            if (distance != 0) {
                return advance < 0 || (advance == 0 && Math.abs(distance) > ANSWER_REACH);
            }
            boolean settled = stream.isAcknowledged(request.psn()) || direction.hasFailed();
            boolean replayMayKeepMsn = !answer.is(Operation.ACKNOWLEDGE) && idle < IDLE_NANOS;
            if (settled
                    && advance < 0
                    && answer.msn() <= Psn.distance(request.psn(), answer.psn()) + 1
                    && !replayMayKeepMsn
                    && idle > IDLE_NANOS / 1000) {
                return true;
            }
        }
        if (distance != 0) {
            return Math.abs(distance) > FAR
                    || (connection.paired
                            && answer != null
                            && !direction.peer().carries(answer)
                            && Math.abs(distance) > ANSWER_REACH);
        }
        Packet earlier = stream.requestAt(request.psn());
        boolean moved = request.envelope().sourcePort() != direction.sourcePort();
        boolean differs = earlier != null
                && earlier.psn() == request.psn()
                && (earlier.opcode() != request.opcode() || !earlier.hasHeadersOf(request));
        boolean over =
                stream.isAcknowledged(request.psn()) || direction.hasFailed() || connection.service == Service.UC;
        return idle > LONG_IDLE_NANOS
                || (idle > IDLE_NANOS && (connection.service == Service.UC || (over && (moved || differs))))
                || (over && moved && differs)
                || (over
                        && idle > IDLE_NANOS / 1000
                        && answer == null
                        && connection.paired
                        && isAnsweredElsewhere(direction, request, ahead));
    }

    /** The same PSNs again, and the answers go to another QP: the requester is a new one. */
    private static boolean isAnsweredElsewhere(Direction direction, Packet request, Lookahead ahead) {
        Route back = direction.route().reversedHosts();
        Packet next = ahead.first(packet -> packet.has(Header.AETH) && back.carries(packet.envelope()));
        return next != null && answers(next, request) && next.msn() <= 1;
    }

    private static boolean answers(Packet response, Packet request) {
        return Psn.distance(request.psn(), response.psn()) < ANSWER_REACH
                && response.syndrome() != Syndrome.PSN_SEQUENCE_ERROR;
    }
}
