package io.jrxe.verbs.cm;

import io.jrxe.verbs.Device;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.XrcDomain;
import java.net.InetSocketAddress;
import java.util.Optional;

/**
 * {@code rdma_cm_id}: a listener, or one end of a connection. No call waits; outcomes arrive as events on the id's
 * channel. A call out of order fails with {@code EINVAL} and names the id's state.
 *
 * <pre>
 * connector: resolveAddress, ADDR_RESOLVED, resolveRoute, ROUTE_RESOLVED, createQp, connect, ESTABLISHED
 * listener:  bind, listen, CONNECT_REQUEST; then on the new id: createQp, accept, ESTABLISHED
 * either:    disconnect, DISCONNECTED, TIMEWAIT_EXIT
 * </pre>
 *
 * Closing an id rejects or disconnects as its state requires, and closes a QP made by {@link #createQp}.
 */
public interface CmId extends AutoCloseable {
    Device device();

    PortSpace portSpace();

    /** {@code rdma_bind_addr}, on every address in the device's GID table. Port 0 picks a free one. */
    void bind(int port);

    /**
     * {@code rdma_listen}. While {@code backlog} requests are unread, further ones are ignored until their senders
     * try again. 0 stands for the most, 1024.
     */
    void listen(int backlog);

    /** {@code rdma_resolve_addr}. Binds the id to a free port if it has none. */
    void resolveAddress(InetSocketAddress destination);

    /** The same, for a jrxe device that is on another UDP port than 4791. */
    void resolveAddress(InetSocketAddress destination, int udpPort);

    /** {@code rdma_resolve_route}. */
    void resolveRoute();

    /**
     * {@code rdma_create_qp}: an RC QP or XRC initiator in INIT, whose further states follow the connection's; or in {@link PortSpace#UDP}
     * a UD QP in RTS.
     */
    QueuePair createQp(ProtectionDomain pd, QpInit init);

    /** The same for an XRC target. Others may {@linkplain XrcDomain#openTarget open} it, and it then outlasts the id. */
    QueuePair createTarget(XrcDomain domain);

    /** Empty again once that QP is closed. */
    Optional<QueuePair> qp();

    /** {@code rdma_connect}. */
    void connect(ConnParam parameters);

    /** {@code rdma_accept}. The id's QP is in RTS on return. */
    void accept(ConnParam parameters);

    /** {@code rdma_reject}, with up to 148 bytes of private data; in {@link PortSpace#UDP}, 136. */
    void reject(byte[] privateData);

    /**
     * {@code rdma_disconnect}: moves the id's QP to ERR, and begins the disconnect or answers the peer's. An acceptor may
     * call it before {@code ESTABLISHED}; the peer is then told once it has confirmed the connection.
     */
    void disconnect();

    /**
     * {@code rdma_init_qp_attr}: the change that takes a QP of your own to INIT, RTR or RTS on this connection's terms.
     * Before {@link #accept} the depths are those that the peer asks for: if you grant less, lower the QP's too.
     */
    QpChange initQpAttr(QpState state);

    /** {@code rdma_establish}: completes the connection after {@code CONNECT_RESPONSE}. */
    void establish();

    /** {@code rdma_notify}: traffic shows that the connection is up, though the connector's confirmation has not come. */
    void notifyEstablished();

    /** {@code rdma_migrate_id}: moves the id and its unread events to another channel. */
    void migrate(EventChannel channel);

    /** The device's address and the id's port, which is 0 until it is bound. */
    InetSocketAddress localAddress();

    Optional<InetSocketAddress> peerAddress();

    @Override
    void close();
}
