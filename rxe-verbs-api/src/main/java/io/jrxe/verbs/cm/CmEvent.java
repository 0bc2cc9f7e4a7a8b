package io.jrxe.verbs.cm;

import io.jrxe.verbs.AddressVector;
import java.util.Optional;

/** {@code rdma_cm_event}. */
public interface CmEvent {
    /** {@code rdma_cm_event_type}. */
    enum Type {
        ADDR_RESOLVED,
        ADDR_ERROR,
        ROUTE_RESOLVED,
        /** For a new id, which must be accepted, rejected or closed. */
        CONNECT_REQUEST,
        /** Accepted, on an id without a QP of its own: move your QP to RTS and call {@link CmId#establish}. */
        CONNECT_RESPONSE,
        /** Accepted, but on terms that this end cannot meet. */
        CONNECT_ERROR,
        /** No answer came or, in {@link PortSpace#UDP}, the answer was no. */
        UNREACHABLE,
        /** It can follow {@code ESTABLISHED}, if the acceptor gives up before it has had the confirmation. */
        REJECTED,
        ESTABLISHED,
        /** If the peer began it, answer with {@link CmId#disconnect} or by closing the id. */
        DISCONNECTED,
        /** No packet of the ended connection can still be on its way, so its QP may be used again. */
        TIMEWAIT_EXIT,
        DEVICE_REMOVAL
    }

    /** What the peer asked for or granted, as seen from here: the peer's initiator depth is our responder resources. */
    record Terms(
            int responderResources, int initiatorDepth, int retryCount, int rnrRetryCount, boolean srq, int qpNumber) {}

    /** Where datagrams for a service go. */
    record DatagramPeer(AddressVector address, int qpNumber, int qkey) {}

    Type type();

    CmId id();

    /** The listener, for {@link Type#CONNECT_REQUEST}. */
    Optional<CmId> listenId();

    /**
     * As in librdmacm: 0; the reject reason, such as 8 for no listener and 28 for the application's refusal; a SIDR
     * status; or a negative errno, such as -110 for a timeout.
     */
    int status();

    /** A copy of the peer's private data. No length is transmitted, so it is padded with zeros to the message's room. */
    byte[] privateData();

    /** For a connection's request, and for the answer that accepts it. */
    Optional<Terms> terms();

    /** For {@link Type#ESTABLISHED} in {@link PortSpace#UDP}. */
    Optional<DatagramPeer> datagramPeer();

    /** The event in a sentence, with the cause of a failure. The wording may change. */
    String explanation();
}
