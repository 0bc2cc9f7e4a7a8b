package io.jrxe.analyzer.decode;

import io.jrxe.wire.frame.FrameReader;

/** How each header names the next. The negative values stand for what has no EtherType. */
final class EtherType {
    /** Nothing that could lead to RoCE follows. */
    static final int NONE = -1;

    static final int INFINIBAND = -2;
    static final int UNKNOWN_LINK = -3;
    static final int ENCRYPTED = -4;

    /** Either version, which its header tells. */
    static final int IP = FrameReader.ETHERTYPE_IPV4;

    static final int ETHERNET = 0x6558;
    static final int MPLS = 0x8847;
    static final int PPP = 0x880B;
    static final int LLC = 0x8870;
    static final int NSH = 0x894F;
    static final int ROCE_V1 = 0x8915;

    private EtherType() {}
}
