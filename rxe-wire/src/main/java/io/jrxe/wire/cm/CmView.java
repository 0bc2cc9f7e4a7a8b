package io.jrxe.wire.cm;

import io.jrxe.wire.IpAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads and writes one CM message in place in a big-endian buffer: a MAD, which travels as a UD SEND to QP 1. */
public final class CmView {
    /** Every MAD has this length. */
    public static final int LENGTH = 256;

    public static final int QP_NUMBER = 1;
    public static final int QUEUE_KEY = 0x8001_0000;

    static final int HEADER_LENGTH = 24;

    /** Base version 1, class 7, class version 2, method "send". */
    private static final int FIRST_WORD = 0x0107_0203;

    private static final int TRANSACTION_ID_OFFSET = 8;
    private static final int ATTRIBUTE_ID_OFFSET = 16;
    private static final int ATTRIBUTE_MODIFIER_OFFSET = 20;
    private static final int LOCAL_GID_OFFSET = HEADER_LENGTH + 56;
    private static final int REMOTE_GID_OFFSET = HEADER_LENGTH + 72;

    private final ByteBuffer buffer;
    private final int offset;
    private final CmType type;

    private CmView(ByteBuffer buffer, int offset, CmType type) {
        this.buffer = buffer;
        this.offset = offset;
        this.type = type;
    }

    /** A view of a payload, or null if that is not a whole CM message of a known type. */
    public static @Nullable CmView of(ByteBuffer buffer, int offset, int length) {
        if (length < LENGTH || buffer.getChar(offset) != FIRST_WORD >>> 16) {
            return null;
        }
        CmType type = CmType.of(buffer.getChar(offset + ATTRIBUTE_ID_OFFSET));
        return type == null ? null : new CmView(buffer, offset, type);
    }

    /** Starts a message whose fields are all zero. */
    public static CmView begin(ByteBuffer buffer, int offset, CmType type, long transactionId) {
        buffer.put(offset, new byte[LENGTH]).putInt(offset, FIRST_WORD);
        buffer.putLong(offset + TRANSACTION_ID_OFFSET, transactionId);
        buffer.putChar(offset + ATTRIBUTE_ID_OFFSET, (char) type.attributeId());
        return new CmView(buffer, offset, type);
    }

    public CmType type() {
        return type;
    }

    public int classVersion() {
        return buffer.get(offset + 2) & 0xFF;
    }

    public int method() {
        return buffer.get(offset + 3) & 0xFF;
    }

    public long transactionId() {
        return buffer.getLong(offset + TRANSACTION_ID_OFFSET);
    }

    /**
     * A field's value, unsigned.
     *
     * @throws IllegalArgumentException unless the field {@linkplain CmField#isIn is in} this type of message
     */
    public long get(CmField field) {
        return (buffer.getLong(wordOf(field)) & mask(field)) >>> shift(field);
    }

    /** Sets a field to as many low bits of the value as it holds. */
    public CmView set(CmField field, long value) {
        long others = buffer.getLong(wordOf(field)) & ~mask(field);
        buffer.putLong(wordOf(field), others | (value << shift(field) & mask(field)));
        return this;
    }

    /** The sender's GID on a REQ's primary path. */
    public IpAddress localGid() {
        return gid(LOCAL_GID_OFFSET);
    }

    /** The receiver's GID on a REQ's primary path. */
    public IpAddress remoteGid() {
        return gid(REMOTE_GID_OFFSET);
    }

    /** Sets the two ends of a REQ's primary path. */
    public CmView gids(IpAddress local, IpAddress remote) {
        buffer.putLong(inRequest(LOCAL_GID_OFFSET), local.high()).putLong(offset + LOCAL_GID_OFFSET + 8, local.low());
        buffer.putLong(offset + REMOTE_GID_OFFSET, remote.high()).putLong(offset + REMOTE_GID_OFFSET + 8, remote.low());
        return this;
    }

    /** Sets a REJ's additional information to eight bytes: for a timeout, the sender's GUID. */
    public CmView rejectInformation(long value) {
        set(CmField.REJECT_INFORMATION_LENGTH, Long.BYTES);
        buffer.putLong(offset + HEADER_LENGTH + 12, value);
        return this;
    }

    /** The vendor whose {@link #vendorOptions} a REQ or REP carries for enhanced connection establishment (ECE), or 0. */
    public int vendorId() {
        int id = 0;
        for (int index : vendorIdBytes()) {
            id = id << Byte.SIZE | (buffer.get(offset + HEADER_LENGTH + index) & 0xFF);
        }
        return id;
    }

    /** They travel as the MAD's attribute modifier. */
    public int vendorOptions() {
        return buffer.getInt(offset + ATTRIBUTE_MODIFIER_OFFSET);
    }

    /** Sets a REQ's or REP's 24-bit vendor id and that vendor's options. */
    public CmView vendor(int id, int options) {
        int shift = 3 * Byte.SIZE;
        for (int index : vendorIdBytes()) {
            shift -= Byte.SIZE;
            buffer.put(offset + HEADER_LENGTH + index, (byte) (id >> shift));
        }
        buffer.putInt(offset + ATTRIBUTE_MODIFIER_OFFSET, options);
        return this;
    }

    /** The private data, sharing this view's bytes. */
    public ByteBuffer privateData() {
        return buffer.slice(offset + HEADER_LENGTH + type.privateDataOffset(), type.privateDataLength());
    }

    /** ECE came late, so a REP has the id in three bytes that used to be reserved. */
    private int[] vendorIdBytes() {
        return switch (type) {
            case REQ -> new int[] {5, 6, 7};
            case REP -> new int[] {15, 19, 23};
            default -> throw new IllegalStateException(type + " has no vendor id");
        };
    }

    private IpAddress gid(int index) {
        return new IpAddress(buffer.getLong(inRequest(index)), buffer.getLong(offset + index + 8));
    }

    private int inRequest(int index) {
        if (type != CmType.REQ) {
            throw new IllegalStateException(type + " has no path");
        }
        return offset + index;
    }

    private int wordOf(CmField field) {
        return offset + HEADER_LENGTH + field.bitOffset(type) / 8;
    }

    private int shift(CmField field) {
        return Long.SIZE - field.bitOffset(type) % 8 - field.bits();
    }

    private long mask(CmField field) {
        return -1L >>> (Long.SIZE - field.bits()) << shift(field);
    }
}
