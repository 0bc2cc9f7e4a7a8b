package io.jrxe.engine.core.cm;

import io.jrxe.engine.core.transport.qp.StateTable;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.wire.Timeouts;
import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmReasons;
import io.jrxe.wire.cm.CmType;
import io.jrxe.wire.cm.CmView;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The life of one connection.
 *
 * <pre>
 * connector  REQ_SENT  --REQ-->  REQ_RECEIVED  acceptor
 *        REP_RECEIVED  <--REP--  REP_SENT
 *         ESTABLISHED  --RTU-->  ESTABLISHED
 * either    DREQ_SENT  --DREQ->  DREQ_RECEIVED
 *           TIME_WAIT  <-DREP--  TIME_WAIT
 * </pre>
 *
 * REQ, REP and DREQ are sent until they are answered. The other messages are only ever sent again in answer to a repeat.
 */
public final class ConnectionExchange extends Exchange {
    private static final byte[] NOTHING = {};

    public enum State {
        REQ_SENT,
        REQ_RECEIVED,
        REP_SENT,
        REP_RECEIVED,
        ESTABLISHED,
        DREQ_SENT,
        DREQ_RECEIVED,
        TIME_WAIT,
        ENDED
    }

    private final ConnectionMessages messages = new ConnectionMessages(this);

    private State state;
    private @Nullable Offer ours;
    private @Nullable Offer theirs;
    private boolean followsLinux;
    private boolean extendedByMra;
    private boolean disconnectsOnceEstablished;
    private String ending = "";
    private @Nullable Mad disconnectReply;

    /** A connection that this end asks for. */
    ConnectionExchange(
            ConnectionManager manager, AddressVector peer, Addressing addressing, PathTerms path, Offer offer) {
        super(manager, peer, addressing, path, null);
        this.state = State.REQ_SENT;
        this.ours = offer;
    }

    /** A connection that the peer asks for. */
    ConnectionExchange(
            ConnectionManager manager, AddressVector peer, Addressing addressing, PathTerms path, CmView request) {
        super(manager, peer, addressing, path, request);
        this.state = State.REQ_RECEIVED;
        this.theirs = Offer.of(request, Objects.requireNonNull(Offer.requesterType(request)));
    }

    public State state() {
        return state;
    }

    /** Lets an acceptor's ORD exceed the IRD that it was offered, and reports a REJ that crosses our DREQ as a REJ. */
    public void followLinux() {
        followsLinux = true;
    }

    /** Null until the peer's REQ or REP has come. */
    public @Nullable Offer peerOffer() {
        return theirs;
    }

    public boolean isPassive() {
        return passive;
    }

    /** Throws unless a request is waiting for its answer. */
    public void requireRequest() {
        require(State.REQ_RECEIVED, "accept");
    }

    /** Throws unless {@link #accept} would succeed, so that the user can move its QP in between. */
    public void checkAcceptable(Offer offer, byte[] privateData) {
        requireRequest();
        Mad.checkPrivateData(CmType.REP, privateData);
        int offered = Objects.requireNonNull(theirs).responderResources();
        if (offer.initiatorDepth() > offered && !followsLinux) {
            throw new VerbsException(
                    Errno.EINVAL,
                    "initiator_depth " + offer.initiatorDepth() + " exceeds the " + offered
                            + " responder resources that the peer offers");
        }
    }

    public void accept(Offer offer, byte[] privateData) {
        checkAcceptable(offer, privateData);
        ours = offer;
        state = State.REP_SENT;
        sendUntilAnswered(messages.reply(offer, privateData), path.responseNanos());
    }

    @Override
    public void reject(byte[] privateData) {
        if (state != State.REP_RECEIVED) {
            require(State.REQ_RECEIVED, "reject");
        }
        breakOff(CmReasons.CONSUMER_REJECT, privateData);
    }

    /** Rejects the connection at any stage of its set-up, even one at which the peer is to speak next. */
    public void breakOff(int reason, byte[] privateData) {
        if (state.compareTo(State.ESTABLISHED) >= 0) {
            require(State.REQ_RECEIVED, "reject");
        }
        Mad.checkPrivateData(CmType.REJ, privateData);
        refuse(reason, privateData);
    }

    /** The connector's QP is ready. */
    public void establish() {
        require(State.REP_RECEIVED, "establish");
        state = State.ESTABLISHED;
        send(messages.readyToUse());
    }

    /** Traffic on the acceptor's QP stands in for the RTU. */
    public void notifyEstablished() {
        if (state != State.ESTABLISHED) {
            require(State.REP_SENT, "notify");
            onReadyToUse();
        }
    }

    /** Throws while the connection is still being set up, unless only the RTU is missing. */
    public void checkDisconnectable() {
        if (state.compareTo(State.ESTABLISHED) < 0 && state != State.REP_SENT) {
            require(State.ESTABLISHED, "disconnect");
        }
    }

    /** Does nothing if the connection is already ending. */
    public void disconnect() {
        switch (state) {
            case ESTABLISHED -> {
                Mad request = messages.disconnectRequest(Objects.requireNonNull(theirs));
                state = State.DREQ_SENT;
                sendUntilAnswered(request, path.responseNanos() + path.roundTripNanos());
            }
            // The connector may not know our id yet, and could not match a DREQ.
            case REP_SENT -> disconnectsOnceEstablished = true;
            case DREQ_RECEIVED -> {
                send(Objects.requireNonNull(disconnectReply));
                enterTimeWait();
            }
            default -> checkDisconnectable();
        }
    }

    @Override
    public void abandon() {
        observe(outcome -> {});
        switch (state) {
            case REQ_SENT -> refuse(CmReasons.TIMEOUT, NOTHING);
            case REQ_RECEIVED, REP_SENT, REP_RECEIVED -> refuse(CmReasons.CONSUMER_REJECT, NOTHING);
            default -> disconnect();
        }
        // The DREQ may go unanswered for a minute, and a peer that has restarted comes back with the same QP number.
        manager.releasePeerQp(this);
    }

    void sendRequest(byte[] privateData) {
        Mad request = messages.request(Objects.requireNonNull(ours), privateData);
        // A little longer than the acceptor waits for the RTU, so that a lost REP costs one resend and not two.
        sendUntilAnswered(request, path.responseNanos() + path.roundTripNanos());
    }

    /** The peer's QP has turned up in a new connection, so the peer has forgotten this one. */
    void onStale() {
        if (state == State.ESTABLISHED) {
            disconnect();
        }
    }

    @Override
    boolean onRepeatedRequest() {
        switch (state) {
            case REQ_RECEIVED -> send(messages.receipt(Mad.ABOUT_REQ));
            case REP_SENT -> resend();
            default -> {
                return false;
            }
        }
        return true;
    }

    @Override
    boolean onMessage(CmView message) {
        // Only the answer to a REQ can teach us the peer's id.
        if (state != State.REQ_SENT && ConnectionManager.senderId(message) != remoteId) {
            return false;
        }
        return switch (message.type()) {
            case MRA -> onMra(message);
            case REJ -> onReject(message);
            case REP -> onReply(message);
            case RTU -> state == State.REP_SENT && onReadyToUse();
            case DREQ -> onDisconnectRequest(message);
            case DREP -> state == State.DREQ_SENT && disconnected("the peer has confirmed the disconnect");
            default -> false;
        };
    }

    @Override
    void onTimeout() {
        switch (state) {
            case REQ_SENT, REP_SENT -> {
                Outcome outcome = timedOut(CmEvent.Type.UNREACHABLE, passive ? CmType.REP : CmType.REQ);
                refuse(CmReasons.TIMEOUT, NOTHING);
                report(outcome);
            }
            case DREQ_SENT -> {
                Outcome outcome = timedOut(CmEvent.Type.DISCONNECTED, CmType.DREQ);
                enterTimeWait();
                report(outcome);
            }
            default -> {
                end(null);
                report(new Outcome(CmEvent.Type.TIMEWAIT_EXIT, 0, "the time-wait is over"));
            }
        }
    }

    /** Only the first MRA counts, so that no peer can hold a connection half open for ever. */
    private boolean onMra(CmView mra) {
        long about = mra.get(CmField.MESSAGE);
        if (extendedByMra
                || !(about == Mad.ABOUT_REQ
                        ? state == State.REQ_SENT
                        : about == Mad.ABOUT_REP && state == State.REP_SENT)) {
            return false;
        }
        extendedByMra = true;
        int timeout = (int) Math.min(PathTerms.LONGEST_TIMEOUT, mra.get(CmField.SERVICE_TIMEOUT));
        waitAtLeast(Timeouts.ackTimeoutNanos(timeout) + path.roundTripNanos());
        return true;
    }

    private boolean onReject(CmView rejection) {
        int reason = (int) rejection.get(CmField.REASON);
        String explanation = messages.explainRejection(reason);
        if (state == State.DREQ_SENT && !followsLinux) {
            return disconnected(explanation);
        }
        if (state == State.DREQ_RECEIVED || state == State.TIME_WAIT) {
            return false;
        }
        end(null);
        ending = ": " + explanation;
        report(new Outcome(CmEvent.Type.REJECTED, reason, Mad.privateDataOf(rejection), explanation));
        return true;
    }

    private boolean onReply(CmView reply) {
        // After its DREQ the acceptor no longer waits for an answer.
        if (passive || state == State.DREQ_RECEIVED) {
            return false;
        }
        switch (state) {
            case REQ_SENT -> onFirstReply(reply);
            case REP_RECEIVED -> send(messages.receipt(Mad.ABOUT_REP));
            // The RTU was lost. It must still precede a DREQ, or the acceptor would never report the connection.
            case ESTABLISHED, DREQ_SENT -> send(messages.readyToUse());
            default -> send(Mad.rejectionOf(reply, CmReasons.STALE_CONNECTION));
        }
        return true;
    }

    private void onFirstReply(CmView reply) {
        stopResending();
        state = State.REP_RECEIVED;
        remoteId = ConnectionManager.senderId(reply);
        Offer answer = Offer.of(
                reply, StateTable.partnerOf(Objects.requireNonNull(ours).type()));
        theirs = answer;
        int offered = Objects.requireNonNull(ours).responderResources();
        if (answer.initiatorDepth() > offered && !followsLinux) {
            fail(
                    CmReasons.TOO_FEW_RESPONDER_RESOURCES,
                    "wants initiator_depth " + answer.initiatorDepth() + ", but " + offered
                            + " responder resources were offered");
        } else if (!manager.claimPeerQp(this, answer.qpNumber())) {
            fail(
                    CmReasons.STALE_CONNECTION,
                    "named QP " + answer.qpNumber() + ", which is still in an earlier connection");
        } else {
            report(new Outcome(
                    CmEvent.Type.CONNECT_RESPONSE, 0, Mad.privateDataOf(reply), peerName() + " has accepted"));
        }
    }

    private boolean onReadyToUse() {
        stopResending();
        state = State.ESTABLISHED;
        report(new Outcome(CmEvent.Type.ESTABLISHED, 0, "connected to " + peerName()));
        if (disconnectsOnceEstablished) {
            disconnect();
        }
        return true;
    }

    private boolean onDisconnectRequest(CmView request) {
        if (ours == null || request.get(CmField.REMOTE_QPN) != ours.qpNumber()) {
            return false;
        }
        Mad reply = Mad.answerTo(request, CmType.DREP);
        switch (state) {
            case REP_SENT, ESTABLISHED -> {
                stopResending();
                state = State.DREQ_RECEIVED;
                disconnectReply = reply;
                report(new Outcome(CmEvent.Type.DISCONNECTED, 0, peerName() + " has disconnected"));
                if (disconnectsOnceEstablished) {
                    disconnect();
                }
            }
            case DREQ_SENT -> {
                send(reply);
                disconnected("both ends disconnected at once");
            }
            case TIME_WAIT -> send(reply);
            default -> {
                return false;
            }
        }
        return true;
    }

    private boolean disconnected(String explanation) {
        enterTimeWait();
        report(new Outcome(CmEvent.Type.DISCONNECTED, 0, explanation));
        return true;
    }

    private void fail(int reason, String problem) {
        refuse(reason, NOTHING);
        report(new Outcome(CmEvent.Type.CONNECT_ERROR, -Errno.EINVAL.number(), peerName() + " " + problem));
    }

    private void refuse(int reason, byte[] privateData) {
        int about = state == State.REQ_RECEIVED
                ? Mad.ABOUT_REQ
                : state == State.REP_RECEIVED ? Mad.ABOUT_REP : Mad.ABOUT_OTHER;
        Mad rejection = messages.rejection(about, reason, privateData);
        send(rejection);
        end(rejection);
    }

    private void enterTimeWait() {
        stopResending();
        state = State.TIME_WAIT;
        manager.releasePeerQp(this);
        waitFor(path.roundTripNanos());
    }

    private void end(@Nullable Mad rejection) {
        state = State.ENDED;
        manager.releasePeerQp(this);
        manager.end(
                this,
                rejection != null ? rejection : messages.rejection(Mad.ABOUT_REQ, CmReasons.STALE_CONNECTION, NOTHING));
    }

    private void require(State wanted, String call) {
        if (state != wanted) {
            throw new VerbsException(
                    Errno.EINVAL,
                    "cannot " + call + " a connection that is in " + state + ", only one in " + wanted + ending);
        }
    }
}
