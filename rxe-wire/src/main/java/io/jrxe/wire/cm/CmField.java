package io.jrxe.wire.cm;

import static io.jrxe.wire.cm.CmType.DREP;
import static io.jrxe.wire.cm.CmType.DREQ;
import static io.jrxe.wire.cm.CmType.MRA;
import static io.jrxe.wire.cm.CmType.REJ;
import static io.jrxe.wire.cm.CmType.REP;
import static io.jrxe.wire.cm.CmType.REQ;
import static io.jrxe.wire.cm.CmType.RTU;
import static io.jrxe.wire.cm.CmType.SIDR_REP;
import static io.jrxe.wire.cm.CmType.SIDR_REQ;

import java.util.EnumMap;
import java.util.Map;

/**
 * The layout of CM messages: each field's width in bits, and the byte and bit at which each type of message keeps it,
 * counted from the end of the MAD header and from the top bit.
 */
@SuppressWarnings("ImmutableEnumChecker") // the places never change after construction
public enum CmField {
    LOCAL_COMM_ID(32, at(REQ, 0), at(MRA, 0), at(REJ, 0), at(REP, 0), at(RTU, 0), at(DREQ, 0), at(DREP, 0)),
    REMOTE_COMM_ID(32, at(MRA, 4), at(REJ, 4), at(REP, 4), at(RTU, 4), at(DREQ, 4), at(DREP, 4)),
    REQUEST_ID(32, at(SIDR_REQ, 0), at(SIDR_REP, 0)),
    SERVICE_ID(64, at(REQ, 8), at(SIDR_REQ, 8), at(SIDR_REP, 12)),
    CA_GUID(64, at(REQ, 16), at(REP, 28)),
    Q_KEY(32, at(REQ, 28), at(REP, 8), at(SIDR_REP, 20)),
    /** The sender's QP. */
    QPN(24, at(REQ, 32), at(REP, 12), at(SIDR_REP, 8)),
    /** The receiver's QP. */
    REMOTE_QPN(24, at(DREQ, 8)),
    /** In the REP for an XRC connection, the QP number. */
    EECN(24, at(REQ, 36), at(REP, 16)),
    /** The PSN that the sender expects to receive first. */
    STARTING_PSN(24, at(REQ, 44), at(REP, 20)),
    /** The sender's IRD. */
    RESPONDER_RESOURCES(8, at(REQ, 35), at(REP, 24)),
    /** The sender's ORD. */
    INITIATOR_DEPTH(8, at(REQ, 39), at(REP, 25)),
    REMOTE_CM_TIMEOUT(5, at(REQ, 43)),
    /** 0 for RC, 1 for UC, 3 for an {@link #EXTENDED_TRANSPORT_TYPE}. */
    TRANSPORT_TYPE(2, at(REQ, 43, 5)),
    FLOW_CONTROL(1, at(REQ, 43, 7), at(REP, 26, 7)),
    LOCAL_CM_TIMEOUT(5, at(REQ, 47)),
    RETRY_COUNT(3, at(REQ, 47, 5)),
    P_KEY(16, at(REQ, 48), at(SIDR_REQ, 4)),
    /** 1 to 5 for 256 to 4096 bytes. */
    PATH_MTU(4, at(REQ, 50)),
    /** What the receiver's QP shall use. */
    RNR_RETRY_COUNT(3, at(REQ, 50, 5), at(REP, 27)),
    MAX_CM_RETRIES(4, at(REQ, 51)),
    SRQ(1, at(REQ, 51, 4), at(REP, 27, 3)),
    /** 1 for XRC. */
    EXTENDED_TRANSPORT_TYPE(3, at(REQ, 51, 5)),
    LOCAL_LID(16, at(REQ, 52)),
    REMOTE_LID(16, at(REQ, 54)),
    FLOW_LABEL(20, at(REQ, 88)),
    PACKET_RATE(6, at(REQ, 91, 2)),
    TRAFFIC_CLASS(8, at(REQ, 92)),
    HOP_LIMIT(8, at(REQ, 93)),
    SERVICE_LEVEL(4, at(REQ, 94)),
    SUBNET_LOCAL(1, at(REQ, 94, 4)),
    ACK_TIMEOUT(5, at(REQ, 95)),
    TARGET_ACK_DELAY(5, at(REP, 26)),
    FAILOVER(2, at(REP, 26, 5)),
    /** What is acknowledged or rejected: 0 a REQ, 1 a REP, 2 neither. */
    MESSAGE(2, at(MRA, 8), at(REJ, 8)),
    SERVICE_TIMEOUT(5, at(MRA, 9)),
    REJECT_INFORMATION_LENGTH(7, at(REJ, 9)),
    /** See {@link CmReasons#reject}. */
    REASON(16, at(REJ, 10)),
    /** See {@link CmReasons#resolution}. */
    STATUS(8, at(SIDR_REP, 4));

    private record Place(CmType type, int bitOffset) {}

    private final int bits;
    private final Map<CmType, Integer> bitOffsets = new EnumMap<>(CmType.class);

    CmField(int bits, Place... places) {
        this.bits = bits;
        for (Place place : places) {
            bitOffsets.put(place.type, place.bitOffset);
        }
    }

    private static Place at(CmType type, int offset) {
        return at(type, offset, 0);
    }

    private static Place at(CmType type, int offset, int bit) {
        return new Place(type, 8 * offset + bit);
    }

    public int bits() {
        return bits;
    }

    public boolean isIn(CmType type) {
        return bitOffsets.containsKey(type);
    }

    int bitOffset(CmType type) {
        Integer offset = bitOffsets.get(type);
        if (offset == null) {
            throw new IllegalArgumentException(type + " has no " + this);
        }
        return offset;
    }
}
