package io.jrxe.wire.cm;

import org.jspecify.annotations.Nullable;

/** The kinds of CM message, with their MAD attribute ids and the place of their private data. */
public enum CmType {
    /** Request for a connection. */
    REQ(0x10, 140),
    /** Message receipt acknowledgement: the answer will take longer. */
    MRA(0x11, 10),
    /** Reject. */
    REJ(0x12, 84),
    /** Reply that accepts a request. */
    REP(0x13, 36),
    /** Ready to use. */
    RTU(0x14, 8),
    /** Disconnect request. */
    DREQ(0x15, 12),
    /** Disconnect reply. */
    DREP(0x16, 8),
    /** Service id resolution request, which finds a UD QP. */
    SIDR_REQ(0x17, 16),
    /** Service id resolution reply. */
    SIDR_REP(0x18, 96);

    private final int attributeId;
    private final int privateDataOffset;

    CmType(int attributeId, int privateDataOffset) {
        this.attributeId = attributeId;
        this.privateDataOffset = privateDataOffset;
    }

    /** The type with this attribute id, or null. */
    public static @Nullable CmType of(int attributeId) {
        for (CmType type : values()) {
            if (type.attributeId == attributeId) {
                return type;
            }
        }
        return null;
    }

    public int attributeId() {
        return attributeId;
    }

    /** Private data fills the rest of the MAD; how much of it was meant is not transmitted. */
    public int privateDataLength() {
        return CmView.LENGTH - CmView.HEADER_LENGTH - privateDataOffset;
    }

    int privateDataOffset() {
        return privateDataOffset;
    }
}
