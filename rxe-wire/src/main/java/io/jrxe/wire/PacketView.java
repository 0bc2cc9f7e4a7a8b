package io.jrxe.wire;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes one packet, from its BTH to its ICRC, in place in a big-endian buffer. It allocates nothing and is
 * not thread-safe.
 *
 * <p>{@link #wrap} makes the only length check. Once that has passed, no accessor for a header that the opcode
 * {@linkplain #has has} can fail.
 */
public final class PacketView {
    /** The longest packet any path MTU allows: XRC WRITE ONLY with immediate data and 4096 bytes. */
    public static final int MAX_LENGTH = BthView.LENGTH + 24 + 4096 + Icrc.LENGTH;

    private final BthView bth = new BthView();
    private final RethView reth = new RethView();
    private final AtomicEthView atomicEth = new AtomicEthView();
    private final AethView aeth = new AethView();
    private final DethView deth = new DethView();
    private final FethView feth = new FethView();

    private ByteBuffer buffer = HeaderView.NOTHING;
    private int offset;
    private int length;
    private @Nullable Opcode opcode;

    public PacketView() {}

    /**
     * Points this view at received bytes. A reserved opcode is taken to have no extension headers.
     *
     * @return whether the length fits the headers, the pad and the ICRC, and is a multiple of four. If not, only the
     *     BTH may be read, and only when the length covers it.
     */
    public boolean wrap(ByteBuffer buffer, int offset, int length) {
        aim(buffer, offset, length);
        opcode = length < BthView.LENGTH ? null : Opcode.of(bth.opcode());
        return length >= BthView.LENGTH + Icrc.LENGTH && length % 4 == 0 && payloadLength() >= 0;
    }

    /**
     * Starts a packet with a blank BTH in the default partition, and zero pad bytes. The caller fills in the other
     * headers, the payload and then the ICRC.
     */
    public PacketView begin(ByteBuffer buffer, int offset, Opcode opcode, int payloadLength) {
        int padCount = -payloadLength & 3;
        aim(buffer, offset, opcode.headersLength() + payloadLength + padCount + Icrc.LENGTH);
        this.opcode = opcode;
        if (padCount != 0) {
            buffer.putInt(offset + length - Icrc.LENGTH - 4, 0);
        }
        bth.reset(opcode.code(), padCount);
        return this;
    }

    public ByteBuffer buffer() {
        return buffer;
    }

    /** Where the BTH starts in the buffer. */
    public int offset() {
        return offset;
    }

    /** The length from the BTH to the ICRC, both included. */
    public int length() {
        return length;
    }

    /** The opcode, or null if it is reserved or a vendor's. */
    public @Nullable Opcode opcode() {
        return opcode;
    }

    public boolean has(Header header) {
        return opcode != null && opcode.has(header);
    }

    public BthView bth() {
        return bth;
    }

    public RethView reth() {
        reth.aim(buffer, at(Header.RETH));
        return reth;
    }

    public AtomicEthView atomicEth() {
        atomicEth.aim(buffer, at(Header.ATOMIC_ETH));
        return atomicEth;
    }

    public AethView aeth() {
        aeth.aim(buffer, at(Header.AETH));
        return aeth;
    }

    public DethView deth() {
        deth.aim(buffer, at(Header.DETH));
        return deth;
    }

    public FethView feth() {
        feth.aim(buffer, at(Header.FETH));
        return feth;
    }

    /** The AtomicAckETH: the word before the atomic acted on it. */
    public long originalValue() {
        return buffer.getLong(at(Header.ATOMIC_ACK_ETH));
    }

    public void originalValue(long value) {
        buffer.putLong(at(Header.ATOMIC_ACK_ETH), value);
    }

    /** The ImmDt. */
    public int immediateData() {
        return buffer.getInt(at(Header.IMMDT));
    }

    public void immediateData(int value) {
        buffer.putInt(at(Header.IMMDT), value);
    }

    /** The IETH: the key that a SEND asks the responder to invalidate. */
    public int invalidateKey() {
        return buffer.getInt(at(Header.IETH));
    }

    public void invalidateKey(int value) {
        buffer.putInt(at(Header.IETH), value);
    }

    /** The XRCETH: the shared receive queue that the request is for. */
    public int srqNumber() {
        return buffer.getInt(at(Header.XRCETH)) & HeaderView.LOW_24_BITS;
    }

    public void srqNumber(int value) {
        buffer.putInt(at(Header.XRCETH), value & HeaderView.LOW_24_BITS);
    }

    /** Where the payload starts in the buffer. */
    public int payloadOffset() {
        return offset + headersLength();
    }

    /** The payload's length without the pad. */
    public int payloadLength() {
        return length - headersLength() - bth.padCount() - Icrc.LENGTH;
    }

    /** The ICRC as the number that CRC-32 gives: it alone is stored least significant byte first. */
    public int icrc() {
        return Integer.reverseBytes(buffer.getInt(offset + length - Icrc.LENGTH));
    }

    public void icrc(int value) {
        buffer.putInt(offset + length - Icrc.LENGTH, Integer.reverseBytes(value));
    }

    private void aim(ByteBuffer buffer, int offset, int length) {
        this.buffer = buffer;
        this.offset = offset;
        this.length = length;
        bth.aim(buffer, offset);
    }

    private int headersLength() {
        return opcode == null ? BthView.LENGTH : opcode.headersLength();
    }

    private int at(Header header) {
        if (opcode == null || !opcode.has(header)) {
            throw new IllegalStateException("opcode 0x" + Integer.toHexString(bth.opcode()) + " has no " + header);
        }
        return offset + opcode.offsetOf(header);
    }
}
