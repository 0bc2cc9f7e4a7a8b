package io.jrxe.cli.rping;

import io.jrxe.cli.device.Completions;
import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.StopSignal;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionCursor;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.EventChannel;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/** One end of a connection on which the two ends take turns. Every wait also ends on a disconnect, a signal or a deadline. */
final class RpingConnection implements AutoCloseable {
    static final Duration SLICE = Duration.ofMillis(20);

    private final CmId id;
    private final EventChannel events;
    private final Duration patience;
    private final Consumer<String> debug;
    private final ByteBuffer outgoing = ByteBuffer.allocate(Advertisement.BYTES);
    private final ByteBuffer incoming = ByteBuffer.allocate(Advertisement.BYTES);
    private final MemoryRegion outbox;
    private final MemoryRegion inbox;
    private final CompletionQueue sendQueue;
    private final CompletionQueue receiveQueue;
    private final CompletionCursor sent;
    private final CompletionCursor received;
    private final QueuePair qp;
    private boolean disconnected;

    /** Takes over an id that is ready to connect or to accept, and gives it a QP with a receive posted. */
    RpingConnection(CmId id, ProtectionDomain pd, Duration patience, Consumer<String> debug) {
        this.id = id;
        this.patience = patience;
        this.debug = debug;
        events = pd.device().createEventChannel();
        id.migrate(events);
        outbox = pd.regMr(outgoing);
        inbox = pd.regMr(incoming, Access.LOCAL_WRITE);
        sendQueue = pd.device().createCq(1);
        receiveQueue = pd.device().createCq(1);
        sent = sendQueue.cursor();
        received = receiveQueue.cursor();
        qp = id.createQp(
                pd,
                QpInit.rc(sendQueue, receiveQueue)
                        .maxSendWr(1)
                        .maxRecvWr(1)
                        .maxSendSge(1)
                        .maxRecvSge(1)
                        .maxInlineData(0));
        qp.postRecv(RecvWr.of(0, inbox.sge()));
    }

    /** Changes the QP, unless the peer has already broken it: the next completion then says how. */
    void tune(QpChange change) {
        try {
            qp.modify(change);
        } catch (VerbsException e) {
            if (qp.state() != QpState.ERR) {
                throw e;
            }
        }
    }

    void awaitEstablished(Duration limit) {
        CmEvent event = nextEvent(limit)
                .orElseThrow(() -> CommandException.failure(
                        "the peer did not complete the connection within " + limit.toSeconds() + " s"));
        if (event.type() != CmEvent.Type.ESTABLISHED) {
            throw CommandException.failure(event.explanation());
        }
    }

    /** Posts the request and waits for it to complete. */
    void perform(SendWr request) {
        if (!performUnlessDisconnected(request)) {
            throw cutShort();
        }
    }

    /** A disconnect is no failure here, since the peer may leave without acknowledging our last message. */
    void send(Advertisement message) {
        message.writeTo(outgoing);
        performUnlessDisconnected(SendWr.send(0, outbox.sge()));
    }

    Advertisement receive() {
        return receiveUnlessDisconnected().orElseThrow(RpingConnection::cutShort);
    }

    Optional<Advertisement> receiveUnlessDisconnected() {
        if (!await(received, "the peer's next message")) {
            return Optional.empty();
        }
        if (received.byteLength() != Advertisement.BYTES) {
            throw CommandException.failure("the peer is not rping: it sent a message of " + received.byteLength()
                    + " bytes, not " + Advertisement.BYTES);
        }
        Advertisement message = Advertisement.read(incoming);
        debug.accept("received " + message.buffer() + ", length " + message.length());
        qp.postRecv(RecvWr.of(0, inbox.sge()));
        return Optional.of(message);
    }

    /** Returns whether the peer confirmed it in time. */
    boolean disconnect(Duration limit) {
        id.disconnect();
        return disconnected
                || nextEvent(limit).filter(event -> event.status() == 0).isPresent();
    }

    /** Tells the peer, or answers its disconnect, without waiting. */
    @Override
    public void close() {
        id.close();
        events.close();
        sendQueue.close();
        receiveQueue.close();
        outbox.close();
        inbox.close();
    }

    private boolean performUnlessDisconnected(SendWr request) {
        if (disconnected) {
            return false;
        }
        qp.postSend(request.signaled());
        return await(sent, "the " + request.opcode() + " to complete");
    }

    /** Returns false if the peer has disconnected instead. */
    private boolean await(CompletionCursor completion, String what) {
        long deadline = System.nanoTime() + patience.toNanos();
        StopSignal.check();
        while (!completion.next(disconnected ? Duration.ZERO : SLICE)) {
            if (disconnected) {
                return false;
            }
            nextEvent(Duration.ZERO).ifPresent(this::onEnd);
            if (System.nanoTime() - deadline > 0) {
                throw CommandException.failure("gave up after waiting " + patience.toSeconds() + " s for " + what);
            }
        }
        Completions.requireSuccess(completion);
        return true;
    }

    private void onEnd(CmEvent event) {
        if (event.type() != CmEvent.Type.DISCONNECTED) {
            throw CommandException.failure(event.explanation());
        }
        disconnected = true;
    }

    private Optional<CmEvent> nextEvent(Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        Optional<CmEvent> event;
        do {
            StopSignal.check();
            event = events.getEvent(limit.isZero() ? limit : SLICE);
        } while (event.isEmpty() && System.nanoTime() - deadline < 0);
        event.ifPresent(news -> debug.accept(news.type() + ": " + news.explanation()));
        return event;
    }

    private static CommandException cutShort() {
        return CommandException.failure("the peer disconnected before the ping was complete");
    }
}
