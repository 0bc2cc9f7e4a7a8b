package io.jrxe.uverbs.cm;

import io.jrxe.engine.provider.ForeignCmId.Statement;
import io.jrxe.uverbs.abi.AhAttributes;
import io.jrxe.uverbs.abi.Codes;
import io.jrxe.uverbs.abi.Struct;
import io.jrxe.uverbs.device.NativeDevice;
import io.jrxe.verbs.UdDestination;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.PortSpace;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An event in a channel, as an {@code rdma_ucm_event_resp}. */
final class UnreadEvent {
    static final int PRIVATE_DATA_ROOM = 256;

    /** What an old library has room for: all but the padding and ECE. */
    static final int LEAST_BYTES = 324;

    private static final int ECE_OFFSET = 328;
    private static final int BYTES = 336;
    private static final int NO_LISTENER = 8;
    private static final int REFUSED_BY_PROGRAM = 28;

    /** The id that counts it. For a request, that is the listener. */
    final NativeId owner;

    final @Nullable NativeId request;
    final NativeId.@Nullable Membership membership;

    /** What to tell the user when the program reads it, or nothing. */
    final String note;

    /** Without the zeros at its end. */
    private final byte[] bytes;

    private UnreadEvent(
            NativeId owner,
            @Nullable NativeId request,
            NativeId.@Nullable Membership membership,
            String note,
            Struct encoded) {
        this.owner = owner;
        this.request = request;
        this.membership = membership;
        this.note = note;
        this.bytes = encoded.toBytes();
    }

    static UnreadEvent about(NativeId id, CmEvent.Type type, int status, byte[] privateData, String explanation) {
        Struct out = header(id.userHandle, id.handle, Codes.of(type), status);
        if (privateData.length > 0) {
            addParameters(out, id, type, privateData);
        }
        return new UnreadEvent(id, null, null, noteOn(id.device, type, status, explanation), out);
    }

    static UnreadEvent request(NativeId listener, NativeId request, byte[] privateData) {
        Struct out = header(listener.userHandle, request.handle, Codes.of(CmEvent.Type.CONNECT_REQUEST), 0);
        addParameters(out, request, CmEvent.Type.CONNECT_REQUEST, privateData);
        return new UnreadEvent(listener, request, null, "", out);
    }

    static UnreadEvent joined(NativeId.Membership membership, AhAttributes group) {
        Struct out = header(membership.userHandle, membership.handle, CmEventType.MULTICAST_JOIN.code(), 0)
                .u32(UdDestination.MULTICAST_QP_NUMBER)
                .u32(PortSpace.UDP_QKEY)
                .add(group.encode());
        return new UnreadEvent(membership.id, null, membership, "", out);
    }

    /** One that nothing has caused, so it has no parameters. */
    static UnreadEvent bare(NativeId id, CmEventType type, int status) {
        return new UnreadEvent(id, null, null, "", header(id.userHandle, id.handle, type.code(), status));
    }

    static UnreadEvent bare(NativeId.Membership membership, CmEventType type, int status) {
        Struct out = header(membership.userHandle, membership.handle, type.code(), status);
        return new UnreadEvent(membership.id, null, membership, "", out);
    }

    Struct encode() {
        return new Struct().bytes(bytes).padTo(BYTES);
    }

    private static Struct header(long userHandle, int handle, int type, int status) {
        return new Struct().u64(userHandle).u32(handle).u32(type).u32(status);
    }

    private static void addParameters(Struct out, NativeId id, CmEvent.Type type, byte[] privateData) {
        if (id.isDatagram()) {
            CmEvent.DatagramPeer peer = id.engineId.datagramPeer().orElse(null);
            if (peer != null) {
                out.u32(peer.qpNumber()).u32(peer.qkey());
                out.add(Objects.requireNonNull(id.route).address(id.device).encode());
            } else {
                out.zeros(8).add(AhAttributes.NONE.encode());
            }
            addPrivateData(out, privateData);
        } else if (type == CmEvent.Type.REJECTED) {
            addPrivateData(out.zeros(8), privateData);
        } else {
            Statement theirs = id.engineId.peerStatement().orElseThrow();
            boolean isRequest = type == CmEvent.Type.CONNECT_REQUEST;
            addPrivateData(out.u32(theirs.qpNumber()).zeros(4), privateData);
            out.flag(theirs.srq())
                    .u8(theirs.initiatorDepth()) // seen from here, the peer's depths change places
                    .u8(theirs.responderResources())
                    .flag(theirs.flowControl())
                    .u8(isRequest ? id.engineId.path().orElseThrow().retryCount() : 0)
                    .u8(theirs.rnrRetry())
                    .padTo(ECE_OFFSET)
                    .u32(theirs.vendorId())
                    .u32(theirs.vendorOptions());
        }
    }

    private static void addPrivateData(Struct out, byte[] data) {
        out.bytes(Arrays.copyOf(data, PRIVATE_DATA_ROOM)).u8(data.length);
    }

    private static String noteOn(NativeDevice device, CmEvent.Type type, int status, String explanation) {
        boolean peerMissing = type == CmEvent.Type.ADDR_ERROR
                || type == CmEvent.Type.UNREACHABLE
                || (type == CmEvent.Type.REJECTED && status == NO_LISTENER);
        if (!peerMissing && (status == 0 || status == REFUSED_BY_PROGRAM)) {
            return "";
        }
        return "CM event " + type + ": " + (peerMissing ? device.withAdviceOnMissingPeer(explanation) : explanation);
    }
}
