package io.jrxe.properties.run;

import io.jrxe.properties.model.Direction;
import io.jrxe.properties.model.Request;
import io.jrxe.properties.model.RingModel;
import io.jrxe.properties.monitor.RequesterMonitor;
import io.jrxe.properties.monitor.ResponderMonitor;
import io.jrxe.properties.monitor.Sighting;
import io.jrxe.properties.world.Work;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendWr;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Set;

/** One direction of a live connection: its record, its two monitors, and the work that is posted on it. */
final class Lane {
    final Direction direction;
    final RequesterMonitor requests;
    final ResponderMonitor responses;
    final RingModel ring;

    private final QueuePair requester;
    private final QueuePair responder;
    private final Poster poster;
    private final ArrayDeque<Request> awaitingReceive = new ArrayDeque<>();

    Lane(Direction direction, QueuePair requester, QueuePair responder, Set<Sighting> sightings) {
        this.direction = direction;
        this.requester = requester;
        this.responder = responder;
        requests = new RequesterMonitor(direction, sightings);
        responses = new ResponderMonitor(direction, sightings);
        ring = new RingModel(direction);
        poster = new Poster(direction, requester.pd(), responder.pd());
    }

    void post(Request request) {
        ByteBuffer inlineData =
                ByteBuffer.wrap(request.work.has(Work.Option.INLINE) ? request.local.now() : new byte[0]);
        SendWr workRequest = poster.workRequest(request, inlineData);
        if (!direction.requester.maySend() && direction.requester.state != QpState.ERR) {
            Calls.requireRefusal(Errno.EINVAL, "a send before RTS", () -> requester.postSend(workRequest));
            return;
        }
        direction.add(request);
        if (request.work.takesReceive()) {
            awaitingReceive.addLast(request);
            if (!request.work.has(Work.Option.LATE_RECEIVE)) {
                postReceives();
            }
            request.receiveWasLate = !request.receivePosted;
        }
        requester.postSend(workRequest);
        // Inline data belongs to the application again as soon as the call returns.
        Arrays.fill(inlineData.array(), (byte) 0);
    }

    void postReceives() {
        while (!awaitingReceive.isEmpty() && direction.responder.state != QpState.RESET) {
            Request request = awaitingReceive.removeFirst();
            request.receivePosted = true;
            responder.postRecv(poster.receive(request));
        }
    }

    /** Without a receive, {@code rnr_retry} 7 would never let the world end. */
    void postReceivesIfAwaitedForEver() {
        if (direction.requester.settings.retries().rnrCount() == 7) {
            postReceives();
        }
    }
}
