package io.jrxe.engine.device.cm;

import io.jrxe.engine.core.cm.ConnectionManager;
import io.jrxe.engine.core.cm.Exchange;
import io.jrxe.engine.core.transport.config.Limits;
import io.jrxe.verbs.QpType;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BiFunction;

/**
 * The requests of one listener that the application has not read yet. One that its sender withdraws still
 * counts, or a peer could make ids without end.
 */
final class CmBacklog implements ConnectionManager.Acceptor {
    private static final int MAX_BACKLOG = 1024;

    private final QpType qpType;
    private final int capacity;
    private final BiFunction<Exchange, byte[], CmIdHandle> newId;
    private final Set<CmIdHandle> unread = new HashSet<>();

    CmBacklog(QpType qpType, int wanted, BiFunction<Exchange, byte[], CmIdHandle> newId) {
        Limits.requireRange("backlog", wanted, 0, Integer.MAX_VALUE);
        this.capacity = wanted == 0 ? MAX_BACKLOG : Math.min(wanted, MAX_BACKLOG);
        this.qpType = qpType;
        this.newId = newId;
    }

    @Override
    public QpType qpType() {
        return qpType;
    }

    @Override
    public boolean hasRoom() {
        return unread.size() < capacity;
    }

    @Override
    public void onRequest(Exchange request, byte[] privateData) {
        unread.add(newId.apply(request, privateData));
    }

    void remove(CmIdHandle request) {
        unread.remove(request);
    }
}
