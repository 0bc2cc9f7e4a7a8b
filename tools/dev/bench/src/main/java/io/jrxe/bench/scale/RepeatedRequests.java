package io.jrxe.bench.scale;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionCursor;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** One RC connection that carries the same list of requests again and again. It allocates nothing while it does. */
public final class RepeatedRequests {
    public static final int LIST_LENGTH = 16;

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** About a second, which a busy machine may need. */
    private static final QpChange SETTINGS = QpChange.settings().timeout(18);

    public enum Kind {
        WRITE,
        READ,
        SEND,
        /** Its messages have 8 bytes, whatever size is asked for. */
        FETCH_ADD
    }

    private final Kind kind;
    private final End requester;
    private final End responder;
    private final List<SendWr> requests;
    private final List<RecvWr> receives;
    private long completed;

    public RepeatedRequests(Device from, Device to, Kind kind, int size) {
        int bytes = kind == Kind.FETCH_ADD ? Long.BYTES : size;
        this.kind = kind;
        this.requester = new End(from, bytes);
        this.responder = new End(to, bytes);
        requester.qp.connect(responder.qp.endpoint(), SETTINGS);
        responder.qp.connect(requester.qp.endpoint(), SETTINGS);
        byte[] data = new byte[bytes];
        new Random(1).nextBytes(data);
        (kind == Kind.READ ? responder : requester).memory.put(0, data);

        SendWr request = switch (kind) {
            case WRITE -> SendWr.write(0, responder.region.remote(), requester.region.sge());
            case READ -> SendWr.read(0, responder.region.remote(), requester.region.sge());
            case SEND -> SendWr.send(0, requester.region.sge());
            case FETCH_ADD -> SendWr.fetchAdd(0, responder.region.remote(), 1, requester.region.sge());
        };
        requests = new ArrayList<>(Collections.nCopies(LIST_LENGTH - 1, request));
        requests.add(request.signaled());
        receives = new ArrayList<>(Collections.nCopies(LIST_LENGTH, RecvWr.of(0, responder.region.sge())));
    }

    /** Moves one list. */
    public void step() {
        post();
        await();
    }

    void post() {
        if (kind == Kind.SEND) {
            responder.qp.postRecv(receives);
        }
        requester.qp.postSend(requests);
    }

    void await() {
        requester.awaitCompletion();
        for (int i = 0; kind == Kind.SEND && i < LIST_LENGTH; i++) {
            responder.awaitCompletion();
        }
        completed += LIST_LENGTH;
    }

    /** Fails unless the data has arrived, or every atomic has run once. */
    public void check() {
        boolean right = kind == Kind.FETCH_ADD
                ? completed > 0 && responder.memory.getLong(0) == completed
                : requester.memory.equals(responder.memory);
        if (!right) {
            throw new IllegalStateException("wrong data after " + completed + " of " + kind);
        }
    }

    private static final class End {
        final ByteBuffer memory;
        final MemoryRegion region;
        final QueuePair qp;
        final CompletionCursor cursor;

        End(Device device, int bytes) {
            CompletionQueue queue = device.createCq(2 * LIST_LENGTH);
            cursor = queue.cursor();
            qp = device.allocPd()
                    .createQp(QpInit.rc(queue).maxSendWr(LIST_LENGTH).maxRecvWr(LIST_LENGTH));
            memory = ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
            region = qp.pd()
                    .regMr(memory, Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.REMOTE_READ, Access.REMOTE_ATOMIC);
        }

        void awaitCompletion() {
            if (!cursor.next(PATIENCE)) {
                throw new IllegalStateException("no completion came");
            }
            if (!cursor.isSuccess()) {
                throw new IllegalStateException(cursor.status() + ": " + cursor.explanation());
            }
        }
    }
}
