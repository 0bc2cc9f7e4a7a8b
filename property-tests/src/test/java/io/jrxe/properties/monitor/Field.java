package io.jrxe.properties.monitor;

/** The fields of the transport headers, with their widths. */
public enum Field {
    OPCODE(8),
    SOLICITED(1),
    MIGRATION_REQUEST(1),
    PAD_COUNT(2),
    VERSION(4),
    PARTITION_KEY(16),
    FORWARD_CONGESTION(1),
    BACKWARD_CONGESTION(1),
    RESERVED_6(6),
    DESTINATION_QP(24),
    ACK_REQUEST(1),
    RESERVED_7(7),
    PSN(24),
    RESERVED_8(8),
    SRQ_NUMBER(24),
    QUEUE_KEY(32),
    SOURCE_QP(24),
    RESERVED_26(26),
    SELECTIVITY(2),
    PLACEMENT(4),
    ADDRESS(64),
    REMOTE_KEY(32),
    LENGTH(32),
    SWAP_OR_ADD(64),
    COMPARE(64),
    SYNDROME(8),
    MSN(24),
    ORIGINAL_VALUE(64),
    IMMEDIATE(32),
    INVALIDATE_KEY(32),
    RESERVED_64(64);

    final int bits;

    Field(int bits) {
        this.bits = bits;
    }

    /** The low bits of a number, as many as fit. */
    public long fit(long value) {
        return value & (-1L >>> (64 - bits));
    }

    public boolean isReserved() {
        return name().startsWith("RESERVED");
    }
}
