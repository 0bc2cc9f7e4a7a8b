package io.jrxe.engine.core.cm;

import io.jrxe.engine.core.Gids;
import io.jrxe.engine.core.Timeline;
import io.jrxe.engine.core.Traffic.CmFate;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.wire.Timeouts;
import io.jrxe.wire.cm.CmType;
import io.jrxe.wire.cm.CmView;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One conversation with a peer's CM, and the resending of whichever message it awaits an answer to. */
public abstract class Exchange {
    final ConnectionManager manager;
    final int localId;
    final AddressVector peer;
    final Addressing addressing;
    final PathTerms path;
    final long transactionId;

    /** Whether the peer began it. */
    final boolean passive;

    int remoteId;

    /** The types of message that have come for it, by which a duplicate is known. */
    final Set<CmType> heard = EnumSet.noneOf(CmType.class);

    private final Timeline.Timer timer;
    private Consumer<Outcome> observer = outcome -> {};
    private @Nullable Mad unanswered;
    private long waitNanos;
    private int resends;

    /** The request is the peer's, or null if this end begins. */
    Exchange(
            ConnectionManager manager,
            AddressVector peer,
            Addressing addressing,
            PathTerms path,
            @Nullable CmView request) {
        this.manager = manager;
        this.peer = peer;
        this.addressing = addressing;
        this.path = path;
        this.passive = request != null;
        this.localId = manager.newId();
        this.remoteId = request == null ? 0 : ConnectionManager.senderId(request);
        this.transactionId = request == null ? Integer.toUnsignedLong(localId) : request.transactionId();
        this.timer = manager.adapter.timeline.newTimer(this::onTimer);
    }

    public final void observe(Consumer<Outcome> observer) {
        this.observer = observer;
    }

    public final AddressVector peer() {
        return peer;
    }

    public final Addressing addressing() {
        return addressing;
    }

    public final PathTerms path() {
        return path;
    }

    public final int peerPort() {
        return passive ? addressing.sourcePort() : addressing.destinationPort();
    }

    /** Refuses the peer's request. */
    public abstract void reject(byte[] privateData);

    /** The user has gone: ends the exchange as politely as its state allows. */
    public abstract void abandon();

    /** The request that began this exchange has come again. Returns false if that calls for no answer. */
    abstract boolean onRepeatedRequest();

    /** A message for this exchange. Returns false if it means nothing in the present state. */
    abstract boolean onMessage(CmView message);

    /** The last resend has gone unanswered, or a plain wait is over. */
    abstract void onTimeout();

    final void report(Outcome outcome) {
        observer.accept(outcome);
    }

    final void send(Mad message) {
        manager.send(peer, message);
    }

    final void sendUntilAnswered(Mad message, long nanos) {
        unanswered = message;
        resends = 0;
        send(message);
        waitFor(nanos);
    }

    /** Sets the wait between resends, and starts it afresh. */
    final void waitFor(long nanos) {
        waitNanos = Math.max(nanos, manager.adapter.settings.ackTimeoutFloorNanos());
        timer.start(waitNanos);
    }

    final void waitAtLeast(long nanos) {
        waitFor(Math.max(nanos, waitNanos));
    }

    final void resend() {
        manager.adapter.counters.increment(Counter.CM_RETRANSMITS);
        manager.count(CmFate.RETRIED, Objects.requireNonNull(unanswered).view);
        send(unanswered);
    }

    final boolean awaitsAnswer() {
        return unanswered != null;
    }

    final void stopResending() {
        unanswered = null;
        timer.stop();
    }

    /** Such as "10.0.0.2 port 7471". */
    public final String peerName() {
        return Gids.addressOf(peer.gid()) + " port " + peerPort();
    }

    final Outcome timedOut(CmEvent.Type type, CmType message) {
        String tries = (path.maxCmRetries() + 1) + " tries, " + Timeouts.describe(waitNanos) + " apart";
        return new Outcome(
                type, -Errno.ETIMEDOUT.number(), peerName() + " did not answer the " + message + " in " + tries);
    }

    private void onTimer() {
        if (unanswered != null && resends++ < path.maxCmRetries()) {
            resend();
            timer.start(waitNanos);
        } else {
            unanswered = null;
            onTimeout();
        }
    }
}
