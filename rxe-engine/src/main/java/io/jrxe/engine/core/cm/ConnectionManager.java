package io.jrxe.engine.core.cm;

import io.jrxe.engine.core.Gids;
import io.jrxe.engine.core.Traffic.CmFate;
import io.jrxe.engine.core.transport.Adapter;
import io.jrxe.engine.core.transport.qp.StateTable;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Timeouts;
import io.jrxe.wire.cm.CmField;
import io.jrxe.wire.cm.CmReasons;
import io.jrxe.wire.cm.CmType;
import io.jrxe.wire.cm.CmView;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** One device's CM: it finds the listener or exchange that a message is for, and answers those that are for none. */
public final class ConnectionManager {
    private static final int MAX_EXCHANGES = 1 << 17;
    private static final int MAX_REMEMBERED_ANSWERS = 4096;

    /** The longest that a requester can go on: 16 tries, each waiting out an MRA and a round trip. */
    private static final long ANSWER_LIFE_NANOS = 16 * 2 * Timeouts.ackTimeoutNanos(PathTerms.LONGEST_TIMEOUT);

    private static final int CLASS_VERSION = 2;
    private static final int METHOD_SEND = 3;

    /** A SIDR REQ states no terms, so Linux's stand in. */
    private static final PathTerms RESOLUTION_TERMS = new PathTerms(Mtu.MTU_256, 0, 17, 0, 0, 20, 15);

    /** Whoever listens on a port. */
    public interface Acceptor {
        QpType qpType();

        /** False while the backlog is full. */
        boolean hasRoom();

        /** What to tell a request that names this port, but another address or type of QP. */
        default int reasonInPlaceOf(int reason) {
            return reason;
        }

        void onRequest(Exchange exchange, byte[] privateData);
    }

    private record ServiceKey(PortSpace space, IpAddress address, int port) {}

    /** A number that a peer device chose: a communication id or a QP number. */
    private record PeerKey(Gid gid, int udpPort, int number) {
        PeerKey(AddressVector peer, int number) {
            this(peer.gid(), peer.udpPort(), number);
        }
    }

    private record Answer(Mad message, long validUntil) {}

    final Adapter adapter;

    private final Map<ServiceKey, Acceptor> listeners = new HashMap<>();
    private final Map<Integer, Exchange> byLocalId = new HashMap<>();
    private final Map<PeerKey, Exchange> byRequestId = new HashMap<>();
    private final Map<PeerKey, ConnectionExchange> byPeerQp = new HashMap<>();

    /** What to say if a request comes again after its exchange has ended, so that it never makes a second one. */
    private final Map<PeerKey, Answer> answers = new LinkedHashMap<>();

    private final SplittableRandom random;

    public ConnectionManager(Adapter adapter, SplittableRandom random) {
        this.adapter = adapter;
        this.random = random;
        adapter.generalServices.serve(this::onDatagram);
    }

    public void listen(PortSpace space, IpAddress address, int port, Acceptor acceptor) {
        listeners.put(new ServiceKey(space, address, port), acceptor);
    }

    public void stopListening(PortSpace space, IpAddress address, int port) {
        listeners.remove(new ServiceKey(space, address, port));
    }

    public boolean awaitsAnswer() {
        return byLocalId.values().stream().anyMatch(Exchange::awaitsAnswer);
    }

    public ConnectionExchange connect(
            AddressVector peer, Addressing addressing, PathTerms path, Offer offer, byte[] privateData) {
        checkRequest(CmType.REQ, privateData);
        ConnectionExchange exchange = add(new ConnectionExchange(this, peer, addressing, path, offer));
        exchange.sendRequest(privateData);
        return exchange;
    }

    public ResolutionExchange resolve(AddressVector peer, Addressing addressing, PathTerms path, byte[] privateData) {
        checkRequest(CmType.SIDR_REQ, privateData);
        ResolutionExchange exchange = add(new ResolutionExchange(this, peer, addressing, path, null));
        exchange.sendRequest(privateData);
        return exchange;
    }

    /** The device is going: nothing is sent again or reported any more. */
    public void stop() {
        for (Exchange exchange : List.copyOf(byLocalId.values())) {
            exchange.abandon();
            end(exchange, null);
        }
        listeners.clear();
    }

    /** The id by which the sender of a message knows its exchange. */
    static int senderId(CmView message) {
        return (int) message.get(message.type() == CmType.SIDR_REQ ? CmField.REQUEST_ID : CmField.LOCAL_COMM_ID);
    }

    int newId() {
        int id = random.nextInt();
        return id == 0 || byLocalId.containsKey(id) ? newId() : id;
    }

    IpAddress ownAddressFor(AddressVector peer) {
        return adapter.addresses.sourceFor(Gids.addressOf(peer.gid()));
    }

    long nodeGuid() {
        return adapter.settings.nodeGuid();
    }

    void send(AddressVector to, Mad message) {
        count(CmFate.SENT, message.view);
        adapter.generalServices.send(to, message.bytes);
    }

    void count(CmFate fate, CmView message) {
        adapter.counters.traffic.count(fate, message.type());
    }

    /** Notes which QP the peer uses. If another connection has it, that one is stale and is told so, and this one must fail. */
    boolean claimPeerQp(ConnectionExchange exchange, int qpNumber) {
        ConnectionExchange earlier = byPeerQp.putIfAbsent(new PeerKey(exchange.peer, qpNumber), exchange);
        if (earlier != null) {
            earlier.onStale();
        }
        return earlier == null;
    }

    void releasePeerQp(ConnectionExchange exchange) {
        Offer offer = exchange.peerOffer();
        if (offer != null) {
            byPeerQp.remove(new PeerKey(exchange.peer, offer.qpNumber()), exchange);
        }
    }

    /** Forgets an exchange, except for the answer that repeats of the peer's request get for as long as it may resend. */
    void end(Exchange exchange, @Nullable Mad answer) {
        exchange.stopResending();
        if (!byLocalId.remove(exchange.localId, exchange)) {
            return;
        }
        adapter.counters.increment(Counter.CM_EXCHANGES_ENDED);
        PeerKey key = new PeerKey(exchange.peer, exchange.remoteId);
        if (exchange.passive && byRequestId.remove(key, exchange) && answer != null) {
            if (answers.size() == MAX_REMEMBERED_ANSWERS) {
                answers.remove(answers.keySet().iterator().next());
            }
            answers.put(key, new Answer(answer, adapter.timeline.now() + ANSWER_LIFE_NANOS));
        }
    }

    private @Nullable Counter onDatagram(PacketView datagram, AddressVector from) {
        CmView message = CmView.of(datagram.buffer(), datagram.payloadOffset(), datagram.payloadLength());
        if (message == null || datagram.payloadLength() != CmView.LENGTH || message.method() != METHOD_SEND) {
            return Counter.DROP_CM_MALFORMED;
        }
        count(CmFate.RECEIVED, message);
        if (message.type() == CmType.REQ || message.type() == CmType.SIDR_REQ) {
            return onRequest(message, from);
        }
        if (message.classVersion() != CLASS_VERSION) {
            return Counter.DROP_CM_MALFORMED;
        }
        Exchange exchange = exchangeFor(message, from);
        if (exchange == null ? message.type() == CmType.DREQ : !exchange.heard.add(message.type())) {
            count(CmFate.DUPLICATE, message);
        }
        if (exchange != null) {
            return exchange.onMessage(message) ? null : Counter.DROP_CM_UNEXPECTED;
        }
        // The sender waits for an answer, and a REJ or DREP ends that wait.
        switch (message.type()) {
            case REP -> send(from, Mad.rejectionOf(message, CmReasons.INVALID_COMM_ID));
            case DREQ -> send(from, Mad.answerTo(message, CmType.DREP));
            default -> {
                return Counter.DROP_CM_UNEXPECTED;
            }
        }
        return null;
    }

    private @Nullable Exchange exchangeFor(CmView message, AddressVector from) {
        boolean resolution = message.type() == CmType.SIDR_REP;
        int ours = (int) message.get(resolution ? CmField.REQUEST_ID : CmField.REMOTE_COMM_ID);
        // A connector that gives up before any answer does not know our id.
        Exchange exchange = ours == 0 && message.type() == CmType.REJ
                ? byRequestId.get(new PeerKey(from, senderId(message)))
                : byLocalId.get(ours);
        return exchange != null
                        && exchange.peer.gid().equals(from.gid())
                        && exchange instanceof ResolutionExchange == resolution
                ? exchange
                : null;
    }

    private @Nullable Counter onRequest(CmView request, AddressVector from) {
        PeerKey key = new PeerKey(from, senderId(request));
        Exchange known = byRequestId.get(key);
        if (known != null) {
            count(CmFate.DUPLICATE, request);
            return known.onRepeatedRequest() ? null : Counter.DROP_CM_UNEXPECTED;
        }
        Answer answer = answers.get(key);
        // A peer may use an id again for a new request, which then has a new transaction id.
        if (answer != null
                && adapter.timeline.now() < answer.validUntil
                && answer.message.view.transactionId() == request.transactionId()) {
            count(CmFate.DUPLICATE, request);
            send(from, answer.message);
            return null;
        }
        answers.remove(key);

        boolean connects = request.type() == CmType.REQ;
        Addressing addressing = Addressing.of(request, ownAddressFor(from));
        Acceptor acceptor = listenerAt(ownAddressFor(from), addressing);
        int reason = objection(request, from, addressing, acceptor);
        if (reason != 0) {
            send(
                    from,
                    connects
                            ? Mad.rejectionOf(request, reason)
                            : ResolutionExchange.answerTo(request, resolutionStatus(reason)));
            return null;
        }
        if (!Objects.requireNonNull(acceptor).hasRoom()) {
            return Counter.DROP_CM_BACKLOG; // no REJ, so that a resend can succeed
        }
        admit(request, from, Objects.requireNonNull(addressing), acceptor);
        return null;
    }

    private @Nullable Acceptor listenerAt(IpAddress address, @Nullable Addressing addressing) {
        return addressing == null
                ? null
                : listeners.get(new ServiceKey(addressing.space(), address, addressing.destinationPort()));
    }

    /** The reason to reject a new request before any listener hears of it, or 0. */
    private int objection(
            CmView request, AddressVector from, @Nullable Addressing addressing, @Nullable Acceptor acceptor) {
        if (request.classVersion() != CLASS_VERSION) {
            return CmReasons.INVALID_CLASS_VERSION;
        }
        if (acceptor == null) {
            return adapter.addresses.all().stream()
                    .map(address -> listenerAt(address, addressing))
                    .filter(Objects::nonNull)
                    .mapToInt(elsewhere -> elsewhere.reasonInPlaceOf(CmReasons.INVALID_SERVICE_ID))
                    .findFirst()
                    .orElse(CmReasons.INVALID_SERVICE_ID);
        }
        if (byLocalId.size() == MAX_EXCHANGES) {
            return CmReasons.NO_RESOURCES;
        }
        boolean looksUp = request.type() == CmType.SIDR_REQ;
        if ((looksUp ? QpType.UD : Offer.requesterType(request)) != StateTable.partnerOf(acceptor.qpType())) {
            return acceptor.reasonInPlaceOf(CmReasons.INVALID_TRANSPORT_TYPE);
        }
        if (looksUp) {
            return 0;
        }
        // The QP will talk to whoever sent this, and never to an address that the message merely names.
        if (!request.remoteGid().equals(ownAddressFor(from))
                || !request.localGid().equals(Gids.addressOf(from.gid()))) {
            return CmReasons.INVALID_GID;
        }
        PathTerms path = PathTerms.of(request);
        if (path == null || path.mtu().bytes() > adapter.settings.activeMtu().bytes()) {
            return CmReasons.INVALID_PATH_MTU;
        }
        ConnectionExchange earlier = byPeerQp.get(new PeerKey(from, (int) request.get(CmField.QPN)));
        if (earlier != null) {
            earlier.onStale();
            return CmReasons.STALE_CONNECTION;
        }
        return 0;
    }

    private void admit(CmView request, AddressVector from, Addressing addressing, Acceptor acceptor) {
        Exchange exchange;
        if (request.type() == CmType.REQ) {
            ConnectionExchange connection = new ConnectionExchange(
                    this, from, addressing, Objects.requireNonNull(PathTerms.of(request)), request);
            claimPeerQp(connection, (int) request.get(CmField.QPN));
            exchange = connection;
        } else {
            exchange = new ResolutionExchange(this, from, addressing, RESOLUTION_TERMS, request);
        }
        byRequestId.put(new PeerKey(from, exchange.remoteId), add(exchange));
        acceptor.onRequest(exchange, Mad.privateDataOf(request));
    }

    private <T extends Exchange> T add(T exchange) {
        byLocalId.put(exchange.localId, exchange);
        adapter.counters.increment(Counter.CM_EXCHANGES_BEGUN);
        return exchange;
    }

    private void checkRequest(CmType type, byte[] privateData) {
        Mad.checkPrivateData(type, privateData);
        if (byLocalId.size() == MAX_EXCHANGES) {
            throw new VerbsException(
                    Errno.ENOMEM, "the device has " + MAX_EXCHANGES + " connections, which is the most");
        }
    }

    private static int resolutionStatus(int rejectReason) {
        return switch (rejectReason) {
            case CmReasons.INVALID_CLASS_VERSION -> CmReasons.SIDR_INVALID_CLASS_VERSION;
            case CmReasons.NO_RESOURCES -> CmReasons.SIDR_NO_QP;
            case CmReasons.CONSUMER_REJECT -> CmReasons.SIDR_REFUSED;
            default -> CmReasons.SIDR_UNSUPPORTED_SERVICE;
        };
    }
}
