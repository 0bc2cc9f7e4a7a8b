package io.jrxe.analyzer.decode;

import io.jrxe.wire.BthView;
import io.jrxe.wire.Framing;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Operation;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Service;
import io.jrxe.wire.cm.CmView;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One InfiniBand transport packet. It keeps its headers, and of the payload only a CM message or what RPC-over-RDMA needs. */
public final class Packet implements Event {
    /** How much of a packet can be believed. */
    public enum Form {
        WHOLE_HEADERS,
        /** The snap length fell inside the extension headers, which read as zeros. */
        HEADERS_CUT,
        /** The length does not fit the opcode. */
        MALFORMED,
        /** The start of a segmentation offload batch whose packets the snap length hides. */
        BATCH_CUT
    }

    /** What a capture at the other end adds. */
    public enum Fate {
        /** There is no such capture, or it was not running. */
        UNKNOWN,
        DELIVERED,
        /** Seen only at the sender's end. */
        LOST,
        /** Seen only at the receiver's end, so the capture at the sender missed it. */
        MISSED_AT_SENDER
    }

    /** Segmentation offload numbers each batch's packets from 0, and a batch has at most this many. */
    public static final int MAX_SEGMENTS = 64;

    /** InfiniBand's own congestion notification. RoCEv2's is {@link Opcode#CNP}, and both go by that name here. */
    private static final int INFINIBAND_CNP = 0x80;

    private final Envelope envelope;
    private final byte[] kept;
    private final int length;
    private final int segment;
    private final Form form;
    private final IcrcVerdict verdict;
    private final int icrc;
    private final @Nullable Opcode opcode;
    private final int destinationQp;
    private final int psn;
    private final boolean ackRequest;
    private final int payloadLength;
    private final int aeth;
    private final long remoteLength;
    private long frame;
    private long nanos;
    private Fate fate = Fate.UNKNOWN;
    private @Nullable RpcHeader rpcHeader;
    private @Nullable RpcRole rpcRole;

    /** The view is aimed at captured bytes, of which {@code captured} belong to this packet. */
    Packet(
            long frame,
            long nanos,
            Envelope envelope,
            PacketView view,
            int captured,
            int segment,
            Form form,
            IcrcVerdict verdict) {
        this.frame = frame;
        this.nanos = nanos;
        this.envelope = envelope;
        this.segment = segment;
        this.form = form;
        this.verdict = verdict;
        length = view.length();
        boolean nativeCnp =
                view.bth().opcode() == INFINIBAND_CNP && envelope.encapsulation() != Envelope.Encapsulation.ROCE_V2;
        opcode = nativeCnp ? Opcode.CNP : view.opcode();
        destinationQp = view.bth().destinationQp();
        psn = view.bth().psn();
        ackRequest = view.bth().ackRequest();
        payloadLength = nativeCnp ? 0 : Math.max(0, view.payloadLength());
        icrc = verdict == IcrcVerdict.UNCHECKED ? 0 : view.icrc();
        aeth = has(Header.AETH) ? view.aeth().syndrome() << 24 | view.aeth().msn() : 0;
        remoteLength = has(Header.RETH) ? view.reth().length() : -1;
        int headers = view.payloadOffset() - view.offset();
        boolean management = isManagement() && captured >= headers + CmView.LENGTH;
        kept = new byte[management ? headers + CmView.LENGTH : headers];
        view.buffer().get(view.offset(), kept, 0, Math.min(kept.length, captured));
        if (is(Operation.SEND) && startsMessage() && form == Form.WHOLE_HEADERS && !management) {
            rpcHeader = RpcHeader.of(view.buffer(), view.payloadOffset(), Math.min(payloadLength, captured - headers));
        }
    }

    /** Negative for a packet that only the other end's capture has. */
    @Override
    public long frame() {
        return frame;
    }

    @Override
    public long nanos() {
        return nanos;
    }

    public Envelope envelope() {
        return envelope;
    }

    /** From the BTH to the ICRC. */
    public int length() {
        return length;
    }

    /** The place in a segmentation offload batch from 1, or 0 for a packet that has its frame to itself. */
    public int segment() {
        return segment;
    }

    public Form form() {
        return form;
    }

    public IcrcVerdict verdict() {
        return verdict;
    }

    /** The ICRC that the packet carries, if it was captured. */
    public int icrc() {
        return icrc;
    }

    /** Null if the opcode is reserved or a vendor's. */
    public @Nullable Opcode opcode() {
        return opcode;
    }

    public int opcodeByte() {
        return kept[0] & 0xFF;
    }

    public String name() {
        return opcode != null ? opcode.name() : String.format("OPCODE_0x%02x", opcodeByte());
    }

    public boolean is(Operation operation) {
        return opcode != null && opcode.operation() == operation;
    }

    public boolean isResponse() {
        return opcode != null && opcode.operation().isResponse();
    }

    /** Whether this is a request that only its own response completes: a READ, an atomic or a FLUSH. */
    public boolean needsResource() {
        return opcode != null && opcode.operation().needsResponderResource();
    }

    public boolean startsMessage() {
        return opcode == null || opcode.position().starts();
    }

    public boolean endsMessage() {
        return opcode == null || opcode.position().ends();
    }

    /** Whether this is a datagram for the subnet manager or a general service such as the CM. */
    public boolean isManagement() {
        return destinationQp <= CmView.QP_NUMBER && opcode != null && opcode.service() == Service.UD;
    }

    /** Whether the opcode has this header and the capture shows it. */
    public boolean has(Header header) {
        return opcode != null && opcode.has(header) && form == Form.WHOLE_HEADERS;
    }

    public int destinationQp() {
        return destinationQp;
    }

    public int psn() {
        return psn;
    }

    public boolean ackRequest() {
        return ackRequest;
    }

    public int payloadLength() {
        return payloadLength;
    }

    public int padCount() {
        return kept[1] >> 4 & 3;
    }

    public int version() {
        return kept[1] & 0xF;
    }

    /** Whether a switch marked the packet, in the IP header or with FECN. */
    public boolean congestionMarked() {
        return kept[4] < 0
                || (envelope.encapsulation() == Envelope.Encapsulation.ROCE_V2
                        && envelope.ecn() == Framing.CONGESTION_EXPERIENCED);
    }

    /** The AETH's syndrome without its reserved top bit; an ACK's where there is no AETH. */
    public int syndrome() {
        return aeth >>> 24 & 0x7F;
    }

    public int msn() {
        return aeth & Psn.MASK;
    }

    /** The RETH's length, or -1. */
    public long remoteLength() {
        return remoteLength;
    }

    /** The XRCETH's SRQ number, or -1. */
    public int srqNumber() {
        return has(Header.XRCETH) ? view().srqNumber() : -1;
    }

    /** A new view of the headers. It must not be asked for the payload or the ICRC. */
    public PacketView view() {
        PacketView view = new PacketView();
        view.wrap(ByteBuffer.wrap(kept), 0, length);
        return view;
    }

    public @Nullable CmView cm() {
        if (opcode == null || destinationQp != CmView.QP_NUMBER || !isManagement()) {
            return null;
        }
        return CmView.of(ByteBuffer.wrap(kept), opcode.headersLength(), kept.length - opcode.headersLength());
    }

    /** Null unless the payload begins with one, and after {@link #dropRpcHeader}. */
    public @Nullable RpcHeader rpcHeader() {
        return rpcHeader;
    }

    /** Many requests are remembered, and a header's chunk lists can be long. */
    public void dropRpcHeader() {
        rpcHeader = null;
    }

    public @Nullable RpcRole rpcRole() {
        return rpcRole;
    }

    public void rpcRole(@Nullable RpcRole role) {
        rpcRole = role;
    }

    /** Whether the extension headers equal another packet's. */
    public boolean hasHeadersOf(Packet other) {
        return Arrays.equals(kept, BthView.LENGTH, kept.length, other.kept, BthView.LENGTH, other.kept.length);
    }

    /** A digest of what no router or snap length changes, so it is the same wherever on its path the packet is seen. */
    public long identity() {
        return digest(envelope.identification());
    }

    /** The same between two captures, of which the sender's may be made before the kernel numbers a batch. */
    public long endToEndIdentity() {
        return digest(envelope.identification() < MAX_SEGMENTS ? 0 : envelope.identification());
    }

    private long digest(int identification) {
        long digest = mix(envelope.source().low(), envelope.destination().low());
        digest = mix(digest, (long) destinationQp << 32 | (long) psn << 8 | opcodeByte());
        digest = mix(digest, (long) length << 32 | (long) identification << 16 | envelope.destinationPort());
        return mix(digest, aeth);
    }

    private static long mix(long digest, long value) {
        long product = (digest * 0x9E37_79B9_7F4A_7C15L + value) * 0xD6E8_FEB8_6659_FD93L;
        return product ^ product >>> 32;
    }

    public Fate fate() {
        return fate;
    }

    public void fate(Fate value) {
        fate = value;
    }

    public boolean isLost() {
        return fate == Fate.LOST;
    }

    /** Makes up for a clock that was behind. */
    public void delay(long byNanos) {
        nanos += byNanos;
    }

    /** Makes this a packet of the other end's capture, at the time that the first capture's clock would have shown. */
    public void adopt(long firstCaptureNanos) {
        frame = -frame;
        nanos = firstCaptureNanos;
    }
}
