package io.jrxe.engine.device.cm;

import io.jrxe.engine.core.cm.Addressing;
import io.jrxe.engine.core.cm.ConnectionExchange;
import io.jrxe.engine.core.cm.Exchange;
import io.jrxe.engine.core.cm.Offer;
import io.jrxe.engine.core.cm.Outcome;
import io.jrxe.engine.core.cm.ResolutionExchange;
import io.jrxe.engine.device.verbs.Handle;
import io.jrxe.engine.device.verbs.ProtectionDomainHandle;
import io.jrxe.engine.device.verbs.XrcDomainHandle;
import io.jrxe.engine.fault.VerbsCall;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.XrcDomain;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnParam;
import io.jrxe.verbs.cm.EventChannel;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.Flow;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.Psn;
import java.net.InetSocketAddress;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An id: an address and port, then either a listener or one exchange, whose outcomes move the id's QP. */
public final class CmIdHandle extends Handle implements CmId {
    private enum Phase {
        IDLE,
        BOUND,
        LISTENING,
        ADDRESS_RESOLVED,
        ROUTE_RESOLVED,
        IN_EXCHANGE
    }

    private final CmContext cm;
    private final PortSpace space;
    private final int startingPsn;
    private final CmQueuePair qp;
    private EventChannelHandle channel;
    private Phase phase = Phase.IDLE;
    private int port;
    /** Where the id holds its port. Empty for one that a request has made, which shares its listener's. */
    private List<IpAddress> addresses = List.of();

    private @Nullable AddressVector peer;
    private int peerPort;
    private @Nullable Exchange exchange;
    private Negotiation negotiation;

    /** A listener's own, or the one that a request came through. */
    private @Nullable CmBacklog backlog;

    CmIdHandle(EventChannelHandle channel, PortSpace space, QpType type) {
        super(channel.device);
        this.cm = channel.cm;
        this.qp = new CmQueuePair(space, type);
        this.channel = channel;
        this.space = space;
        this.startingPsn = cm.random.nextInt(Psn.MASK + 1);
        this.negotiation = new Negotiation(device.adapter, qp.type, ConnParam.defaults(), startingPsn);
        channel.users++;
    }

    @Override
    public Device device() {
        return device;
    }

    @Override
    public PortSpace portSpace() {
        return space;
    }

    @Override
    public void bind(int wanted) {
        step(VerbsCall.BIND_ADDR, EnumSet.of(Phase.IDLE), () -> takePort(wanted));
    }

    @Override
    public void listen(int wantedBacklog) {
        step(VerbsCall.LISTEN, EnumSet.of(Phase.IDLE, Phase.BOUND), () -> {
            qp.refuseIf(QpType.XRC_SEND, "listen");
            CmBacklog requests = new CmBacklog(qp.type, wantedBacklog, this::idForRequest);
            takePort(0);
            backlog = requests;
            phase = Phase.LISTENING;
            addresses.forEach(address -> cm.connections.listen(space, address, port, requests));
        });
    }

    @Override
    public void resolveAddress(InetSocketAddress destination) {
        resolveAddress(destination, Flow.ROCE_PORT);
    }

    @Override
    public void resolveAddress(InetSocketAddress destination, int udpPort) {
        step(VerbsCall.RESOLVE_ADDR, EnumSet.of(Phase.IDLE, Phase.BOUND), () -> {
            if (destination.isUnresolved()) {
                throw new VerbsException(Errno.EINVAL, destination.getHostString() + " has no IP address");
            }
            AddressVector vector =
                    AddressVector.to(Gid.of(destination.getAddress())).udpPort(udpPort);
            device.adapter.addresses.check(vector, false);
            takePort(0);
            IpAddress address = IpAddress.of(destination.getAddress());
            if (device.adapter.knowsNoDeviceAt(address, udpPort)) {
                raise(new Outcome(
                        CmEvent.Type.ADDR_ERROR,
                        -Errno.EHOSTUNREACH.number(),
                        "no device of this fabric has the address " + address));
                return;
            }
            peer = vector;
            peerPort = destination.getPort();
            phase = Phase.ADDRESS_RESOLVED;
            raise(new Outcome(CmEvent.Type.ADDR_RESOLVED, 0, address + " is reached through " + device.name()));
        });
    }

    @Override
    public void resolveRoute() {
        step(VerbsCall.RESOLVE_ROUTE, EnumSet.of(Phase.ADDRESS_RESOLVED), () -> {
            phase = Phase.ROUTE_RESOLVED;
            raise(new Outcome(CmEvent.Type.ROUTE_RESOLVED, 0, "the route is resolved"));
        });
    }

    @Override
    public QueuePair createQp(ProtectionDomain pd, QpInit init) {
        return driver.call(() -> {
            requireOpen();
            return qp.create(device.own(pd, ProtectionDomainHandle.class, "the protection domain"), init);
        });
    }

    @Override
    public QueuePair createTarget(XrcDomain domain) {
        return driver.call(() -> {
            requireOpen();
            return qp.createTarget(device.own(domain, XrcDomainHandle.class, "the XRC domain"));
        });
    }

    @Override
    public Optional<QueuePair> qp() {
        return driver.read(() -> qp.open().map(QueuePair.class::cast));
    }

    @Override
    public void connect(ConnParam parameters) {
        step(VerbsCall.CONNECT, EnumSet.of(Phase.ROUTE_RESOLVED), () -> {
            qp.refuseIf(QpType.XRC_RECV, "connect");
            Negotiation ours = new Negotiation(device.adapter, qp.type, parameters, startingPsn);
            Addressing addressing = new Addressing(space, port, peerPort);
            AddressVector to = Objects.requireNonNull(peer);
            if (space != PortSpace.UDP) {
                Offer offer = ours.offer(qp.number(parameters), null);
                adopt(cm.connections.connect(to, addressing, ours.path(), offer, parameters.privateData()));
                settleOn(ours);
            } else {
                adopt(cm.connections.resolve(to, addressing, ours.path(), parameters.privateData()));
            }
        });
    }

    @Override
    public void accept(ConnParam parameters) {
        step(VerbsCall.ACCEPT, EnumSet.of(Phase.IN_EXCHANGE), () -> {
            if (exchange instanceof ResolutionExchange resolution) {
                resolution.accept(qp.number(parameters), parameters.privateData());
            } else {
                ConnectionExchange connection = connection();
                Negotiation ours = new Negotiation(device.adapter, qp.type, parameters, startingPsn);
                connection.requireRequest();
                Offer offer = ours.offer(qp.number(parameters), connection.peerOffer());
                connection.checkAcceptable(offer, parameters.privateData());
                qp.start(ours, connection);
                connection.accept(offer, parameters.privateData());
                settleOn(ours);
            }
        });
    }

    @Override
    public void reject(byte[] privateData) {
        step(
                VerbsCall.REJECT,
                EnumSet.of(Phase.IN_EXCHANGE),
                () -> Objects.requireNonNull(exchange).reject(privateData));
    }

    @Override
    public void disconnect() {
        step(VerbsCall.DISCONNECT, EnumSet.of(Phase.IN_EXCHANGE), () -> {
            ConnectionExchange connection = connection();
            connection.checkDisconnectable();
            qp.fail("its connection was disconnected"); // first, so that the last ACK leaves before the DREQ
            connection.disconnect();
        });
    }

    @Override
    public QpChange initQpAttr(QpState state) {
        return driver.call(() -> {
            requireOpen();
            Offer theirs = exchange instanceof ConnectionExchange connection ? connection.peerOffer() : null;
            if (theirs != null) {
                return negotiation.change(state, connection(), theirs);
            }
            if (state != QpState.INIT || space == PortSpace.UDP) {
                throw new VerbsException(
                        Errno.EINVAL,
                        "only INIT of a connected QP is known before the peer's request or answer has come");
            }
            return QpChange.init();
        });
    }

    @Override
    public void establish() {
        step(
                VerbsCall.ESTABLISH,
                EnumSet.of(Phase.IN_EXCHANGE),
                () -> connection().establish());
    }

    @Override
    public void notifyEstablished() {
        step(VerbsCall.NOTIFY, EnumSet.of(Phase.IN_EXCHANGE), () -> connection().notifyEstablished());
    }

    @Override
    public void migrate(EventChannel target) {
        driver.run(() -> {
            begin(VerbsCall.MIGRATE_ID);
            EventChannelHandle next = device.own(target, EventChannelHandle.class, "the event channel");
            for (CmEventEntry event : channel.withdraw(this)) {
                event.subject().moveTo(next);
                next.add(event);
            }
            moveTo(next);
        });
    }

    @Override
    public InetSocketAddress localAddress() {
        return driver.read(() -> new InetSocketAddress(device.gids().get(0).toInetAddress(), port));
    }

    @Override
    public Optional<InetSocketAddress> peerAddress() {
        return driver.read(() -> Optional.ofNullable(peer)
                .map(vector -> new InetSocketAddress(vector.gid().toInetAddress(), peerPort)));
    }

    @Override
    public void close() {
        close(VerbsCall.DESTROY_ID);
    }

    @Override
    public String toString() {
        return "a CM id" + (port == 0 ? "" : " on " + space + " port " + port);
    }

    /** The application has read the request that made this id. */
    void leaveBacklog() {
        if (backlog != null) {
            backlog.remove(this);
        }
    }

    @Override
    public void onDeviceRemoved(String cause) {
        raise(new Outcome(CmEvent.Type.DEVICE_REMOVAL, 0, cause));
    }

    @Override
    public void beforeClose() {
        qp.open().ifPresent(Handle::beforeClose);
    }

    @Override
    protected void release() {
        qp.open().ifPresent(Handle::destroy);
        if (phase == Phase.LISTENING) {
            addresses.forEach(address -> cm.connections.stopListening(space, address, port));
        }
        if (exchange != null && !device.faults.isRemoved()) {
            exchange.abandon();
        }
        leaveBacklog();
        // Nobody else knows of the ids in requests that were never read.
        channel.withdraw(this).forEach(event -> event.subject().destroy());
        channel.users--;
        if (!addresses.isEmpty()) {
            cm.ports.release(space, port);
        }
    }

    private void step(VerbsCall call, Set<Phase> allowed, Runnable body) {
        driver.run(() -> {
            begin(call);
            if (!allowed.contains(phase)) {
                throw new VerbsException(
                        Errno.EINVAL, call + " needs an id that is in " + allowed + ", but this one is " + phase);
            }
            body.run();
        });
    }

    /** Does nothing if the id has a port. */
    private void takePort(int wanted) {
        if (addresses.isEmpty()) {
            port = cm.ports.bind(space, wanted);
            addresses = device.adapter.addresses.all();
            phase = Phase.BOUND;
        }
    }

    private void adopt(Exchange begun) {
        exchange = begun;
        phase = Phase.IN_EXCHANGE;
        begun.observe(this::onOutcome);
    }

    private CmIdHandle idForRequest(Exchange request, byte[] privateData) {
        CmIdHandle id = device.adopt(new CmIdHandle(channel, space, qp.type));
        id.port = port;
        id.peer = request.peer();
        id.peerPort = request.addressing().sourcePort();
        id.backlog = backlog;
        id.adopt(request);
        Outcome outcome = new Outcome(
                CmEvent.Type.CONNECT_REQUEST, 0, privateData, request.peerName() + " asks for port " + port);
        channel.add(CmEventEntry.of(id, this, outcome, request));
        return id;
    }

    private void settleOn(Negotiation stated) {
        negotiation = stated;
        qp.onAnnounced();
    }

    private void onOutcome(Outcome outcome) {
        raise(
                exchange instanceof ConnectionExchange connection
                        ? qp.follow(outcome, negotiation, connection)
                        : outcome);
    }

    private ConnectionExchange connection() {
        if (exchange instanceof ConnectionExchange connection) {
            return connection;
        }
        throw new VerbsException(Errno.EINVAL, "an id in the UDP port space has no connection");
    }

    private void moveTo(EventChannelHandle next) {
        channel.users--;
        channel = next;
        next.users++;
    }

    private void raise(Outcome outcome) {
        channel.add(CmEventEntry.of(this, null, outcome, exchange));
    }
}
