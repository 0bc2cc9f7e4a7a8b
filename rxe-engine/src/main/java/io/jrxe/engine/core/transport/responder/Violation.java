package io.jrxe.engine.core.transport.responder;

import io.jrxe.engine.core.queue.ReceiveWqe;
import io.jrxe.engine.core.queue.SendWqe;
import io.jrxe.engine.core.transport.qp.Qp;
import io.jrxe.verbs.Access;
import io.jrxe.wire.Opcode;

/** Why a request cannot be executed: the fault, which decides what happens, and the sentence for the user. */
record Violation(ResponderFault fault, String explanation) {
    static Violation reservedOpcode(int opcode) {
        return new Violation(ResponderFault.UNSUPPORTED_OPERATION, String.format("opcode 0x%02x is reserved", opcode));
    }

    static Violation outOfOrder(Opcode opcode, InboundMessage message) {
        String when = message.open ? "in the middle of a " + message : "with no FIRST before it";
        return new Violation(ResponderFault.OPCODE_OUT_OF_ORDER, opcode + " came " + when);
    }

    static Violation changedSrq(InboundMessage message, int number) {
        int first = message.destination.srqNumber;
        return new Violation(
                ResponderFault.INVALID_SRQ, message + " began for SRQ " + first + " and went on for SRQ " + number);
    }

    static Violation unknownSrq(InboundMessage message, int number, boolean exists) {
        String which = exists ? "is in another XRC domain than the target QP" : "does not exist";
        return new Violation(ResponderFault.INVALID_SRQ, message + " names SRQ " + number + ", which " + which);
    }

    static Violation reservedFlush(InboundMessage message) {
        return new Violation(
                ResponderFault.UNSUPPORTED_OPERATION, message + " has a reserved selectivity or placement");
    }

    static Violation notEnabled(InboundMessage message, Access right) {
        return new Violation(
                ResponderFault.UNSUPPORTED_OPERATION,
                message + " needs " + right + ", which is not in qp_access_flags");
    }

    static Violation noSlot(InboundMessage message, int slots) {
        // Linux and Mellanox round their depths up, so a peer that was told the same number can still overrun it.
        String rounding =
                Integer.bitCount(slots) == 1 ? "" : " (a peer may have rounded its max_rd_atomic up to a power of two)";
        String what = slots == 0 ? " cannot be served" : " found every slot busy" + rounding;
        return new Violation(
                ResponderFault.TOO_MANY_READS_AND_ATOMICS, message + what + ", as max_dest_rd_atomic is " + slots);
    }

    static Violation misaligned(InboundMessage message) {
        return new Violation(ResponderFault.MISALIGNED_ATOMIC, message + " is not aligned to 8 bytes");
    }

    static Violation receiveTooSmall(ReceiveWqe receive, long bytes, boolean whole, boolean datagram) {
        String size = (whole ? "" : "more than ") + bytes + " B";
        String room = receive.memory.length() + " B of receive wr_id " + receive.wrId;
        String hint = datagram ? ", counting the 40 B of IP header that come first" : "";
        return new Violation(ResponderFault.RECEIVE_TOO_SMALL, "SEND of " + size + " does not fit the " + room + hint);
    }

    static Violation badReceive(ReceiveWqe receive, Destination destination) {
        String problem = destination.explainKey(receive.memory.problem());
        return new Violation(
                ResponderFault.BAD_RECEIVE_MEMORY,
                "SEND cannot use the memory of receive wr_id " + receive.wrId + ": " + problem);
    }

    static Violation denied(ResponderFault fault, InboundMessage message, Access right, Qp qp) {
        String problem =
                message.destination.domain.whyNotRemote(message.key, message.address, message.length, right, qp);
        return new Violation(fault, message + " " + message.destination.explainKey(problem));
    }

    Violation afterStoring(long bytes) {
        return bytes == 0 ? this : new Violation(fault, explanation + "; its first " + bytes + " B were stored");
    }

    /** Why a READ that has been accepted can no longer be answered. */
    static String unreadable(ResponderSlot read, boolean repeated, Qp qp) {
        String problem =
                read.destination().domain.whyNotRemote(read.key, read.address, read.length, Access.REMOTE_READ, qp);
        String what = SendWqe.describe(read.operation, read.length, read.address);
        return (repeated ? "a repeated " : "") + what + " " + read.destination().explainKey(problem);
    }
}
