package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.transport.port.Addresses;
import io.jrxe.engine.core.transport.qp.Qp;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Service;
import org.jspecify.annotations.Nullable;

/** The checks that a packet must pass at its QP before any state machine sees it. One that fails is dropped in silence. */
final class Admission {
    private Admission() {}

    /** The reason to drop the packet, or null. */
    static @Nullable Counter check(Qp qp, Addresses addresses, Packet packet) {
        PacketView view = packet.view();
        if (Service.of(view.bth().opcode()) != qp.service || isForOtherHalf(qp, packet)) {
            return Counter.DROP_WRONG_SERVICE;
        }
        if (!(packet.isResponse() ? qp.maySend() : qp.mayRespond())) {
            return Counter.DROP_WRONG_STATE;
        }
        if (qp.service != Service.UD && !addresses.isSameDevice(qp.route.flow().destination(), packet.flow.source())) {
            return Counter.DROP_WRONG_ADDRESS;
        }
        if (view.opcode() == null && (!qp.isReliable() || qp.profile.dropsReservedOpcodes)) {
            return Counter.DROP_RESERVED_OPCODE;
        }
        if (qp.service != Service.UD) {
            return null;
        }
        if (view.deth().queueKey() != qp.settings().qkey()) {
            return Counter.DROP_BAD_QKEY;
        }
        // Anyone can send a datagram, so one that is malformed must not cost a receive.
        return view.payloadLength() > qp.mtu() ? Counter.DROP_BAD_LENGTH : null;
    }

    /** XRC is one-way: requests go to a target, and responses to an initiator. */
    private static boolean isForOtherHalf(Qp qp, Packet packet) {
        return qp.service == Service.XRC && packet.isResponse() == (qp.type() == QpType.XRC_RECV);
    }

    /** The numbers behind a reason that {@link #check} gave, or nothing. */
    static String detail(Qp qp, PacketView view, Counter reason) {
        return switch (reason) {
            case DROP_BAD_QKEY ->
                String.format(
                        "its Q_Key is 0x%x and the QP's is 0x%x",
                        view.deth().queueKey(), qp.settings().qkey());
            case DROP_BAD_LENGTH -> "its " + view.payloadLength() + " B exceed the active_mtu of " + qp.mtu();
            default -> "";
        };
    }
}
