package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.memory.Domain;
import io.jrxe.engine.core.queue.Completion;
import io.jrxe.engine.core.queue.CompletionSink;
import io.jrxe.engine.core.queue.ReceiveQueue;
import io.jrxe.engine.core.queue.ReceiveWqe;
import io.jrxe.engine.core.queue.Ring;
import io.jrxe.engine.core.queue.SendWqe;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QpAttribute;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.ResponderResources;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.WcStatus;
import io.jrxe.wire.Operation;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Service;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One QP: its state and attributes, and the three state machines that share them. */
public final class QueuePairContext implements Packet.Sender {
    /** The application's side of a QP. */
    public interface Owner {
        void onEvent(AsyncEvent.Type type, String explanation);

        /** The oldest send work request is about to leave the queue, with or without a completion. */
        void onSendRetired(SendWqe wqe, boolean succeeded);

        /** The QP has entered ERR and flushed its work. */
        default void onFailed() {}
    }

    /** What a QP is made from. */
    public record Parts(
            QpType type,
            Domain domain,
            int sendCapacity,
            ReceiveQueue receiveQueue,
            CompletionSink sendCq,
            CompletionSink receiveCq,
            Owner owner) {}

    /** Work in progress has been cut into packets and numbered by these. */
    private static final Set<QpAttribute<?>> FIXED_WHILE_BUSY = Set.of(
            QpAttribute.ADDRESS_VECTOR,
            QpAttribute.PATH_MTU,
            QpAttribute.SQ_PSN,
            QpAttribute.RQ_PSN,
            QpAttribute.MAX_RD_ATOMIC);

    final Adapter adapter;
    final Parts parts;
    final Service service;
    /** Set for an XRC target alone. */
    final @Nullable Object xrcDomain;

    final Pacer pacer;
    final Arbiter arbiter = new Arbiter(this);
    final Route route = new Route(this);
    final DatagramAddressing datagrams = new DatagramAddressing(this);
    final LossRecord losses = new LossRecord();

    // RESET makes these anew, so none of them can carry anything into the next connection.
    Requester requester;
    Completer completer;
    Responder responder;

    QpSettings settings;
    int sendCapacity;
    boolean scheduled;
    boolean silenced;

    /** Completes "The QP is in ERR because", or the same for SQE. For explanations. */
    String failureCause = "";

    private final int number;
    private QpState state = QpState.RESET;
    private boolean established;
    private boolean draining;
    private boolean reportsDrain;
    private String flushExplanation = "";

    QueuePairContext(Adapter adapter, int number, Parts parts, @Nullable Object xrcDomain) {
        this.adapter = adapter;
        this.number = number;
        this.parts = parts;
        this.xrcDomain = xrcDomain;
        this.sendCapacity = parts.sendCapacity;
        this.service = switch (parts.type) {
            case RC -> Service.RC;
            case UC -> Service.UC;
            case UD -> Service.UD;
            case XRC_SEND, XRC_RECV -> Service.XRC;
        };
        this.settings = QpSettings.unset(parts.type, adapter.settings.activeMtu());
        this.pacer = new Pacer(this);
        this.requester = new Requester(this);
        this.completer = new Completer(this, requester);
        this.responder = new Responder(this);
    }

    // ---- From the application

    /** Makes a change, or throws and changes nothing. */
    public void modify(QpChange change) {
        StateTable.check(adapter, parts.type, state, change);
        QpState next = change.state().orElse(state);
        if (next == QpState.RESET) {
            reset();
        } else if (next == QpState.ERR) {
            fail("the application moved it there");
        } else {
            configure(next, StateTable.withoutOtherHalf(parts.type, change));
        }
    }

    /** Sets attributes whatever the state table says, and returns what it has against that. */
    public Optional<String> overwrite(QpChange asked) {
        QpChange change = StateTable.withoutOtherHalf(parts.type, asked);
        StateTable.checkValues(adapter, change);
        Optional<String> objection = StateTable.objectionTo(parts.type, state, change);
        boolean busy = !requester.queue.isEmpty()
                || responder.message.open
                || responderResources().busy() > 0;
        if (busy && objection.isPresent() && !Collections.disjoint(change.attributes(), FIXED_WHILE_BUSY)) {
            throw new VerbsException(Errno.EBUSY, objection.get() + ", and QP " + number + " has work in progress");
        }
        set(service == Service.UD ? change.pathMtu(settings.pathMtu()) : change);
        return objection;
    }

    /** For a QP in RESET. */
    public void deepenSendQueue(int capacity) {
        sendCapacity = capacity;
        reset();
    }

    /** Its packets never leave from now on, as when its owner has died. */
    public void silence() {
        silenced = true;
    }

    /** The queue must have room, and the QP must have reached RTS. */
    public SendWqe postSend(SendWr request, boolean signalAll) {
        adapter.workListener.onWork(this);
        return requester.enqueue(request, signalAll);
    }

    /** Queues a request that fails once all earlier work has finished. */
    public void postFailing(long wrId, WcStatus status, String explanation) {
        SendWqe wqe = requester.enqueue(SendWr.send(wrId), true);
        wqe.malformed = status;
        wqe.localFault = explanation;
        if (maySend()) {
            completer.retireWhatNeedsNoResponse();
        }
    }

    /** Tells the QP that work has been posted to either queue. Only sends need it, except in ERR. */
    public void ringDoorbell() {
        if (state == QpState.ERR) {
            flush();
        } else if (state == QpState.SQE) {
            completer.flush(flushExplanation);
        } else {
            schedule();
        }
    }

    /** Enters ERR and flushes both queues. The cause completes the sentence "The QP is in ERR because". */
    public void fail(String cause) {
        if (state != QpState.ERR) {
            stop();
            failureCause = cause;
            flushExplanation = "flushed, as QP " + number + " is in ERR because " + cause;
            enter(QpState.ERR);
            flush();
            parts.owner.onFailed();
            if (sharesReceives()) {
                parts.owner.onEvent(
                        AsyncEvent.Type.QP_LAST_WQE_REACHED,
                        "QP " + number + " is in ERR and will take no more receives");
            }
        }
    }

    /** The same, for a cause that no work request reports. */
    public void failWithEvent(AsyncEvent.Type type, String cause) {
        if (state != QpState.ERR) {
            parts.owner.onEvent(type, "QP " + number + " entered ERR because " + cause);
            fail(cause);
        }
    }

    @Override
    public int number() {
        return number;
    }

    public QpType type() {
        return parts.type;
    }

    public QpState state() {
        return state;
    }

    public boolean isDraining() {
        return draining;
    }

    public QpSettings settings() {
        return settings;
    }

    public Ring<SendWqe> sendQueue() {
        return requester.queue;
    }

    public int nextSendPsn() {
        return Psn.of(requester.nextMessagePsn());
    }

    public int oldestUnacknowledgedPsn() {
        return Psn.of(requester.oldestUnacknowledged());
    }

    public boolean completesSendsIn(CompletionSink queue) {
        return parts.sendCq == queue;
    }

    public boolean isServing(int key) {
        return keysBeingServed().anyMatch(served -> served == key);
    }

    /** The keys of the WRITE that the responder is in the middle of, and of the READs that it has yet to answer. */
    public IntStream keysBeingServed() {
        if (!mayRespond()) {
            return IntStream.empty();
        }
        InboundMessage message = responder.message;
        boolean writing = message.open && message.operation == Operation.RDMA_WRITE;
        return IntStream.concat(writing ? IntStream.of(message.key) : IntStream.empty(), responder.ring.keysOwed());
    }

    public int expectedPsn() {
        return Psn.of(responder.expectedPsn());
    }

    /** The receive that a message is arriving in, if any. */
    public @Nullable ReceiveWqe receiveInUse() {
        return responder.message.receive();
    }

    public ResponderResources responderResources() {
        return responder.ring.snapshot();
    }

    /** The QP that this one is connected to, if it is on the same fabric. For explanations and warnings only. */
    public @Nullable QueuePairContext peer() {
        Adapter device = route.peerDevice();
        return device == null ? null : device.queuePair(settings.destQpNumber());
    }

    @Override
    public String toString() {
        return "QP " + number + " on " + adapter.settings.name();
    }

    // ---- From the network

    void receive(Packet packet) {
        Counter fault = Admission.check(this, packet);
        if (fault != null) {
            adapter.drop(packet, fault, Admission.detail(this, packet.view(), fault));
            return;
        }
        adapter.counters.countReceived(packet);
        if (packet.isResponse()) {
            completer.onResponse(packet);
        } else {
            noteEstablished();
            adapter.workListener.onWork(this);
            responder.onRequest(packet);
        }
    }

    @Override
    public void onDropped(Packet packet, Packet.Drop drop) {
        QueuePairContext waiting = packet.isResponse() ? peer() : this;
        if (waiting != null) {
            waiting.losses.add(packet, drop);
        }
    }

    // ---- For the state machines

    /** A send has failed. That ends a reliable connection, but on UC and UD only the sending. */
    void failSending(String cause) {
        if (isReliable() || !adapter.rules.hasSendQueueErrorState()) {
            fail(cause);
        } else if (state != QpState.ERR) {
            draining = false;
            failureCause = cause;
            flushExplanation = "flushed, as QP " + number + " is in SQE because " + cause;
            enter(QpState.SQE);
            completer.flush(flushExplanation);
        }
    }

    public boolean isReliable() {
        return service == Service.RC || service == Service.XRC;
    }

    public boolean sharesReceives() {
        return parts.receiveQueue.sharedDomain() != null;
    }

    boolean ownsReceives() {
        return !sharesReceives() && service != Service.XRC;
    }

    boolean completesReceivesIn(CompletionSink queue) {
        return xrcDomain != null ? adapter.xrcQueues.anyCompletesIn(xrcDomain, queue) : parts.receiveCq == queue;
    }

    /** Adds a completion. If the queue overruns, the QP fails and the result is false. */
    boolean complete(CompletionSink queue, Completion completion, boolean solicited) {
        if (queue.add(completion, solicited)) {
            adapter.tracer.completed(completion);
            return true;
        }
        failWithEvent(AsyncEvent.Type.QP_FATAL, "its completion queue overran at wr_id " + completion.wrId());
        return false;
    }

    void schedule() {
        adapter.schedule(this);
    }

    void checkDrained() {
        if (draining && !requester.hasUnfinishedMessage()) {
            draining = false;
            if (reportsDrain) {
                parts.owner.onEvent(
                        AsyncEvent.Type.SQ_DRAINED, "every message that QP " + number + " had begun is acknowledged");
            }
        }
    }

    boolean maySend() {
        return state == QpState.RTS || state == QpState.SQD;
    }

    boolean mayRespond() {
        return state == QpState.RTR || state == QpState.SQE || maySend();
    }

    void reset() {
        stop();
        parts.receiveQueue.clear();
        requester = new Requester(this);
        completer = new Completer(this, requester);
        responder = new Responder(this);
        settings = QpSettings.unset(parts.type, adapter.settings.activeMtu());
        route.clear();
        established = false;
        losses.clear();
        enter(QpState.RESET);
    }

    // ---- Private

    private void configure(QpState next, QpChange change) {
        if (draining) {
            throw new VerbsException(
                    Errno.EINVAL,
                    "QP " + number + " is still draining, and can only go to ERR or RESET until it has drained");
        }
        set(change);
        if (state == QpState.SQE) {
            requester.start(requester.nextUnused());
        }
        draining = state == QpState.RTS && next == QpState.SQD;
        reportsDrain = change.get(QpAttribute.NOTIFY_WHEN_DRAINED).orElse(false) || adapter.rules.alwaysReportsDrain();
        enter(next);
        checkDrained();
        if (!requester.queue.isEmpty()) {
            schedule();
        }
    }

    private void set(QpChange change) {
        QpSettings changed = settings.with(change, adapter.rules);
        responder.ring.resize(changed.maxDestRdAtomic()); // the last step that can refuse
        settings = changed;
        change.get(QpAttribute.ADDRESS_VECTOR).ifPresent(route::set);
        change.get(QpAttribute.RQ_PSN).ifPresent(responder::start);
        change.get(QpAttribute.SQ_PSN).ifPresent(requester::start);
    }

    private void noteEstablished() {
        if (state == QpState.RTR && !established && service != Service.UD) {
            established = true;
            parts.owner.onEvent(AsyncEvent.Type.COMM_EST, "QP " + number + " got its first request while in RTR");
        }
    }

    private void stop() {
        adapter.workListener.onStop(this, xrcDomain != null ? xrcDomain : parts.receiveQueue);
        if (mayRespond()) {
            responder.responses.stop();
        }
        completer.recovery.stopTimers();
        pacer.stop();
        requester.window.leave();
        draining = false;
    }

    private void flush() {
        completer.flush(flushExplanation);
        responder.flush(flushExplanation);
    }

    private void enter(QpState next) {
        if (next != state) {
            adapter.tracer.state(number, state, next);
            state = next;
        }
    }
}
