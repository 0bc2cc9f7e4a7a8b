package io.jrxe.engine.device.cm;

import io.jrxe.engine.core.Gids;
import io.jrxe.engine.core.cm.Addressing;
import io.jrxe.engine.core.cm.ConnectionExchange;
import io.jrxe.engine.core.cm.ConnectionManager;
import io.jrxe.engine.core.cm.Exchange;
import io.jrxe.engine.core.cm.Offer;
import io.jrxe.engine.core.cm.PathTerms;
import io.jrxe.engine.core.cm.ResolutionExchange;
import io.jrxe.engine.core.transport.config.TransportProfile;
import io.jrxe.engine.device.verbs.DeviceContext;
import io.jrxe.engine.device.verbs.Handle;
import io.jrxe.engine.fault.VerbsCall;
import io.jrxe.engine.provider.ForeignCmId;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.cm.CmReasons;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The connection manager as a front end sees it. {@link CmIdHandle} is its counterpart for the Java API. */
public final class ForeignCmIdHandle extends Handle implements ForeignCmId {
    private static final byte[] NOTHING = {};

    private final CmContext cm;
    private final PortSpace space;
    private final QpType type;
    private Observer observer = (event, status, privateData, explanation) -> {};
    private List<IpAddress> listeningAddresses = List.of();
    private int listeningPort;
    private @Nullable Exchange exchange;

    public ForeignCmIdHandle(DeviceContext device, CmContext cm, PortSpace space, QpType type) {
        super(device);
        this.cm = cm;
        this.space = space;
        this.type = type;
    }

    @Override
    public void observe(Observer observer) {
        this.observer = observer;
    }

    @Override
    public void listen(Set<Gid> addresses, int port, Listener listener) {
        stopListening();
        listeningAddresses = addresses.stream().map(Gids::addressOf).toList();
        listeningPort = port;
        Requests requests = new Requests(listener);
        listeningAddresses.forEach(address -> cm.connections.listen(space, address, port, requests));
    }

    @Override
    public void connect(int ownPort, Path path, Statement ours, byte[] privateData) {
        driver.run(() -> {
            device.adapter.addresses.check(path.peer(), false);
            Addressing addressing = new Addressing(space, ownPort, path.peerPort());
            PathTerms terms = new PathTerms(
                    path.mtu(),
                    path.retryCount(),
                    Math.min(path.ackTimeout(), cm.longestAckTimeout),
                    path.peer().trafficClass(),
                    path.flowLabel(),
                    cm.responseTimeout,
                    Negotiation.MAX_CM_RETRIES);
            adopt(
                    type == QpType.UD
                            ? cm.connections.resolve(path.peer().trafficClass(0), addressing, terms, privateData)
                            : cm.connections.connect(
                                    path.peer().trafficClass(0), addressing, terms, offer(ours), privateData));
        });
    }

    @Override
    public void accept(Statement ours, byte[] privateData) {
        driver.run(() -> {
            if (exchange instanceof ResolutionExchange resolution) {
                resolution.accept(ours.qpNumber(), privateData);
            } else {
                connection().accept(offer(ours), privateData);
            }
        });
    }

    @Override
    public void reject(int reason, byte[] privateData) {
        driver.run(() -> {
            if (exchange instanceof ResolutionExchange resolution) {
                resolution.reject(privateData);
            } else {
                connection().breakOff(reason, privateData);
            }
        });
    }

    @Override
    public void establish() {
        driver.run(() -> connection().establish());
    }

    @Override
    public void notifyEstablished() {
        driver.run(() -> connection().notifyEstablished());
    }

    @Override
    public void disconnect() {
        driver.run(() -> connection().disconnect());
    }

    @Override
    public Stage stage() {
        if (!(exchange instanceof ConnectionExchange connection)) {
            return Stage.NONE;
        }
        return switch (connection.state()) {
            case REQ_SENT -> Stage.REQ_SENT;
            case REQ_RECEIVED -> Stage.REQ_RECEIVED;
            case REP_SENT -> Stage.REP_SENT;
            case REP_RECEIVED -> Stage.REP_RECEIVED;
            case ESTABLISHED -> Stage.ESTABLISHED;
            case DREQ_SENT, DREQ_RECEIVED, TIME_WAIT, ENDED -> Stage.OVER;
        };
    }

    @Override
    public Optional<Path> path() {
        return Optional.ofNullable(exchange)
                .map(begun -> new Path(
                        begun.peer().trafficClass(begun.path().trafficClass()),
                        begun.peerPort(),
                        begun.path().mtu(),
                        begun.path().retryCount(),
                        begun.path().ackTimeout(),
                        begun.path().flowLabel()));
    }

    @Override
    public Optional<Statement> peerStatement() {
        return Optional.ofNullable(exchange instanceof ConnectionExchange connection ? connection.peerOffer() : null)
                .map(offer -> new Statement(
                        offer.qpNumber(),
                        offer.startingPsn(),
                        offer.responderResources(),
                        offer.initiatorDepth(),
                        offer.rnrRetry(),
                        offer.srq(),
                        offer.extras().flowControl(),
                        offer.extras().vendorId(),
                        offer.extras().vendorOptions()));
    }

    @Override
    public Optional<CmEvent.DatagramPeer> datagramPeer() {
        return Optional.ofNullable(exchange instanceof ResolutionExchange resolution ? resolution.result() : null);
    }

    @Override
    public void close() {
        close(VerbsCall.DESTROY_ID);
    }

    @Override
    public String toString() {
        return "a CM id";
    }

    @Override
    public void onDeviceRemoved(String cause) {
        observer.onEvent(CmEvent.Type.DEVICE_REMOVAL, 0, NOTHING, cause);
    }

    @Override
    protected void release() {
        stopListening();
        if (exchange != null && !device.faults.isRemoved()) {
            exchange.abandon();
        }
    }

    private void stopListening() {
        listeningAddresses.forEach(address -> cm.connections.stopListening(space, address, listeningPort));
    }

    private void adopt(Exchange begun) {
        exchange = begun;
        begun.observe(outcome ->
                observer.onEvent(outcome.type(), outcome.status(), outcome.privateData(), outcome.explanation()));
        if (begun instanceof ConnectionExchange connection) {
            connection.followLinux();
        }
    }

    private ConnectionExchange connection() {
        if (exchange instanceof ConnectionExchange connection) {
            return connection;
        }
        throw new VerbsException(Errno.EINVAL, "the id has no connection");
    }

    private Offer offer(Statement ours) {
        return new Offer(
                type,
                ours.qpNumber(),
                ours.startingPsn(),
                type == QpType.XRC_SEND ? 0 : ours.responderResources(),
                type == QpType.XRC_RECV ? 0 : ours.initiatorDepth(),
                ours.rnrRetry(),
                ours.srq() && type != QpType.XRC_SEND,
                new Offer.Extras(ours.flowControl() && type != QpType.XRC_RECV, ours.vendorId(), ours.vendorOptions()));
    }

    private final class Requests implements ConnectionManager.Acceptor {
        private final Listener listener;

        Requests(Listener listener) {
            this.listener = listener;
        }

        @Override
        public QpType qpType() {
            return type;
        }

        /** Linux ignores a REQ that finds the backlog full, but refuses such a lookup. */
        @Override
        public boolean hasRoom() {
            return type == QpType.UD || listener.hasRoom();
        }

        /** Linux finds a listener by its port alone, and whatever else is amiss looks like the application's refusal. */
        @Override
        public int reasonInPlaceOf(int reason) {
            return device.adapter.settings.profile() == TransportProfile.LINUX ? CmReasons.CONSUMER_REJECT : reason;
        }

        @Override
        public void onRequest(Exchange request, byte[] privateData) {
            if (!listener.hasRoom()) {
                request.reject(NOTHING);
                return;
            }
            ForeignCmIdHandle id = device.adopt(new ForeignCmIdHandle(device, cm, space, type));
            id.adopt(request);
            listener.onRequest(id, privateData);
        }
    }
}
