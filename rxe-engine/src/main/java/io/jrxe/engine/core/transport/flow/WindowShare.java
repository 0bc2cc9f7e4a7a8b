package io.jrxe.engine.core.transport.flow;

import io.jrxe.engine.core.Timeline;
import io.jrxe.engine.core.transport.qp.Qp;
import io.jrxe.wire.Flow;
import org.jspecify.annotations.Nullable;

/** One QP's part of a {@link PeerWindow}. A READ is charged for the responses that it asks for. */
public final class WindowShare {
    /** Unanswered packets hold the window no longer than this, so that one dead QP cannot block the rest. */
    private static final long LEASE_NANOS = 100_000_000;

    private final Qp qp;
    private final PeerWindow.Table windows;
    private final Timeline.Timer lease;

    /** Null until the QP has a peer, and on links that need no window. */
    private @Nullable PeerWindow window;

    private long charged;
    private long chargedSinceAckRequest;

    /** Room kept for the next packet, while those before it have asked for no ACK. */
    private long reserved;

    private boolean waiting;
    private int sentThisTurn;

    /** After a lapsed lease or a timeout the QP gets one packet at a time, until it is answered. */
    private boolean suspect;

    public WindowShare(Qp qp, PeerWindow.Table windows) {
        this.qp = qp;
        this.windows = windows;
        this.lease = qp.newTimer(this::onLeaseLapsed);
    }

    public void join(Flow flow) {
        leave();
        if (windows.size() != PeerWindow.UNLIMITED) {
            window = windows.join(flow);
        }
    }

    public void leave() {
        if (window != null) {
            releaseAll();
            windows.leave(window);
            window = null;
        }
    }

    /** A request that costs more than the whole window goes when it can go alone. */
    public boolean admits(long cost) {
        if (window == null || reserved > 0) {
            return true;
        }
        boolean first = window.waiting.isEmpty() || window.waiting.getFirst() == this;
        return first && !isBarred() && (window.inFlight == 0 || window.inFlight + cost <= window.size);
    }

    /** Joins or leaves the line. */
    public void setWaiting(boolean wanted) {
        boolean inLine = wanted && !isBarred();
        if (window == null || waiting == inLine) {
            return;
        }
        waiting = inLine;
        sentThisTurn = 0;
        if (inLine) {
            window.waiting.addLast(this);
        } else {
            window.waiting.remove(this);
            window.wakeFirstWaiter();
        }
    }

    /** Charges for a packet. Returns true if the QP may have to stop after it, so that it must ask for an ACK. */
    public boolean charge(long cost, boolean endsMessage) {
        if (window == null) {
            return false;
        }
        reserve(0);
        charged += cost;
        chargedSinceAckRequest += cost;
        window.inFlight += cost;
        boolean endsTurn = waiting ? endsMessage || ++sentThisTurn == Qp.PACKETS_PER_TURN : !window.waiting.isEmpty();
        if (endsTurn) {
            setWaiting(false);
        }
        return endsTurn || suspect || window.inFlight + cost > window.size || chargedSinceAckRequest >= window.size / 2;
    }

    /**
     * Keeps room for one more packet, which need not wait in line. Without it a QP could be stopped with packets that
     * nothing will acknowledge, and the QP ahead of it could wait for their room for ever.
     */
    public void reserve(long cost) {
        if (window != null) {
            window.inFlight += cost - reserved;
            reserved = cost;
        }
    }

    /** Going back must not let a dead QP fill a shared window again. */
    public void onAckTimeout() {
        suspect = window != null && window.isShared();
    }

    public void onAckRequested() {
        chargedSinceAckRequest = 0;
        if (window != null && !lease.isRunning()) {
            lease.start(LEASE_NANOS);
        }
    }

    public void release(long cost) {
        suspect = false;
        giveBack(Math.min(cost, charged));
    }

    public void releaseAll() {
        setWaiting(false);
        reserve(0);
        release(charged);
    }

    void wake() {
        qp.schedule();
    }

    private boolean isBarred() {
        return suspect && charged > 0;
    }

    private void onLeaseLapsed() {
        suspect = true;
        reserve(0);
        giveBack(charged);
        wake();
    }

    private void giveBack(long cost) {
        if (window == null) {
            return;
        }
        charged -= cost;
        window.inFlight -= cost;
        if (charged > 0) {
            lease.start(LEASE_NANOS);
        } else {
            lease.stop();
        }
        window.wakeFirstWaiter();
    }
}
