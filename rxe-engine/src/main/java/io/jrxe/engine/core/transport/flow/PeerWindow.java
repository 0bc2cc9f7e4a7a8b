package io.jrxe.engine.core.transport.flow;

import io.jrxe.wire.Flow;
import io.jrxe.wire.IpAddress;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;

/**
 * Limits what all QPs together have unacknowledged towards one peer device. RoCE assumes a lossless link, but a socket
 * drops what its buffer cannot hold, and go-back-N makes each drop costly. This is no part of the protocol: it only
 * delays packets. QPs that find it full wait in line.
 */
public final class PeerWindow {
    /** For links that never drop. */
    public static final long UNLIMITED = Long.MAX_VALUE / 2;

    final long size;
    final ArrayDeque<WindowShare> waiting = new ArrayDeque<>(0);
    long inFlight;

    private final Peer peer;
    private int members;

    private PeerWindow(Peer peer, long size) {
        this.peer = peer;
        this.size = size;
    }

    /** What Linux charges a socket's buffer for one datagram with this payload: a power of two, and its bookkeeping. */
    public static long cost(long payloadLength) {
        return 2 * Long.highestOneBit(payloadLength + 511) + 320;
    }

    boolean isShared() {
        return members > 1;
    }

    void wakeFirstWaiter() {
        if (!waiting.isEmpty()) {
            waiting.getFirst().wake();
        }
    }

    private record Peer(IpAddress address, int udpPort) {}

    /** A device's windows, one for each peer that a QP is connected to. */
    public static final class Table {
        private final Map<Peer, PeerWindow> byPeer = new HashMap<>();
        private final long size;

        public Table(long size) {
            this.size = size;
        }

        public long size() {
            return size;
        }

        PeerWindow join(Flow flow) {
            PeerWindow window = byPeer.computeIfAbsent(
                    new Peer(flow.destination(), flow.destinationPort()), peer -> new PeerWindow(peer, size));
            window.members++;
            return window;
        }

        void leave(PeerWindow window) {
            if (--window.members == 0) {
                byPeer.remove(window.peer);
            }
        }
    }
}
