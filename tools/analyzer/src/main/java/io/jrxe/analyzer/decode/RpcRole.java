package io.jrxe.analyzer.decode;

import io.jrxe.text.Words;

/**
 * What a message is to a call of RPC-over-RDMA.
 *
 * @param part "call", "reply", the name of an error, or for a READ or WRITE the kind of its chunk
 * @param callFrame not positive unless this capture has the call
 */
public record RpcRole(int xid, String part, long callFrame) {
    public String xidText() {
        return Words.hex(Integer.toUnsignedLong(xid));
    }

    /** Such as "Write chunk of call 0x1f". */
    @Override
    public String toString() {
        return (part.equals("call") ? "" : part + " of ") + "call " + xidText();
    }
}
