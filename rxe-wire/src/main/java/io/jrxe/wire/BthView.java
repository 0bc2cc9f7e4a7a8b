package io.jrxe.wire;

/** Base Transport Header, the first twelve bytes of every packet. */
public final class BthView extends HeaderView {
    public static final int LENGTH = 12;

    /** Full membership of the default partition. */
    public static final int DEFAULT_PARTITION_KEY = 0xFFFF;

    /** The byte of FECN and BECN, which switches may change and the ICRC therefore leaves out. */
    static final int CONGESTION_OFFSET = 4;

    private static final int FLAGS_OFFSET = 1;
    private static final int PARTITION_KEY_OFFSET = 2;
    private static final int ACK_REQUEST_OFFSET = 8;

    BthView() {}

    public int opcode() {
        return buffer.get(offset) & 0xFF;
    }

    public boolean solicitedEvent() {
        return flag(FLAGS_OFFSET, 0x80);
    }

    public BthView solicitedEvent(boolean value) {
        return flag(FLAGS_OFFSET, 0x80, value);
    }

    public boolean migrationRequest() {
        return flag(FLAGS_OFFSET, 0x40);
    }

    public BthView migrationRequest(boolean value) {
        return flag(FLAGS_OFFSET, 0x40, value);
    }

    public int padCount() {
        return buffer.get(offset + FLAGS_OFFSET) >> 4 & 3;
    }

    public int version() {
        return buffer.get(offset + FLAGS_OFFSET) & 0xF;
    }

    public int partitionKey() {
        return buffer.getChar(offset + PARTITION_KEY_OFFSET);
    }

    public BthView partitionKey(int value) {
        buffer.putChar(offset + PARTITION_KEY_OFFSET, (char) value);
        return this;
    }

    public boolean forwardCongestion() {
        return flag(CONGESTION_OFFSET, 0x80);
    }

    public boolean backwardCongestion() {
        return flag(CONGESTION_OFFSET, 0x40);
    }

    public BthView backwardCongestion(boolean value) {
        return flag(CONGESTION_OFFSET, 0x40, value);
    }

    public int destinationQp() {
        return buffer.getInt(offset + CONGESTION_OFFSET) & LOW_24_BITS;
    }

    public BthView destinationQp(int value) {
        return low24Bits(CONGESTION_OFFSET, value);
    }

    public boolean ackRequest() {
        return flag(ACK_REQUEST_OFFSET, 0x80);
    }

    public BthView ackRequest(boolean value) {
        return flag(ACK_REQUEST_OFFSET, 0x80, value);
    }

    public int psn() {
        return buffer.getInt(offset + ACK_REQUEST_OFFSET) & LOW_24_BITS;
    }

    public BthView psn(int value) {
        return low24Bits(ACK_REQUEST_OFFSET, value);
    }

    void reset(int opcode, int padCount) {
        buffer.putInt(offset, opcode << 24 | padCount << 20 | DEFAULT_PARTITION_KEY);
        buffer.putLong(offset + CONGESTION_OFFSET, 0);
    }

    private boolean flag(int index, int bit) {
        return (buffer.get(offset + index) & bit) != 0;
    }

    private BthView flag(int index, int bit, boolean value) {
        int others = buffer.get(offset + index) & ~bit;
        buffer.put(offset + index, (byte) (value ? others | bit : others));
        return this;
    }

    private BthView low24Bits(int index, int value) {
        buffer.putInt(offset + index, (buffer.getInt(offset + index) & ~LOW_24_BITS) | (value & LOW_24_BITS));
        return this;
    }
}
