package io.jrxe.engine.cm;

import static io.jrxe.wire.cm.CmField.LOCAL_COMM_ID;
import static io.jrxe.wire.cm.CmField.QPN;
import static io.jrxe.wire.cm.CmField.REMOTE_COMM_ID;
import static io.jrxe.wire.cm.CmField.REMOTE_QPN;
import static io.jrxe.wire.cm.CmType.DREQ;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.FragmentWord;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.cm.CmType;
import io.jrxe.wire.cm.CmView;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Consumer;

/** A peer whose every CM message the test writes. It has the address 192.0.2.11 unless it is told another. */
final class ScriptedPeer {
    static final int ID = 0xDC5431CF;
    static final int QP = 0x21;

    final InProcessFabric fabric = InProcessFabric.virtualTime();
    final Node real;

    /** Holds the peer's address, and hears nothing. */
    final Node standIn;

    private final Flow flow;
    private final Icrc icrc = new Icrc();

    ScriptedPeer() {
        this(Captured.A, Captured.B);
    }

    ScriptedPeer(Gid own, Gid other) {
        real = nodeAt(fabric, other);
        standIn = nodeAt(fabric, own);
        standIn.device.inject(FaultRule.partition());
        flow = new Flow(standIn.ip(), 49_152, real.ip(), Flow.ROCE_PORT);
    }

    static Node nodeAt(InProcessFabric fabric, Gid gid) {
        return new Node(
                fabric,
                DeviceOptions.defaults().firstQpNumber(QP),
                LinkOptions.defaults().address(gid.toInetAddress()).mtu(1500));
    }

    static CmView view(byte[] mad) {
        return Objects.requireNonNull(CmView.of(ByteBuffer.wrap(mad), 0, mad.length));
    }

    /** The kernel's REQ, from QP {@code QP + number} and with an id of its own. */
    static byte[] request(int number) {
        byte[] mad = Captured.REQUEST.bytes();
        view(mad).set(LOCAL_COMM_ID, ID + number).set(QPN, QP + number);
        return mad;
    }

    static byte[] message(CmType type, long remoteId, Consumer<CmView> edit) {
        ByteBuffer mad = ByteBuffer.allocate(CmView.LENGTH);
        CmView view = CmView.begin(mad, 0, type, 7);
        if (LOCAL_COMM_ID.isIn(type)) {
            view.set(LOCAL_COMM_ID, ID).set(REMOTE_COMM_ID, remoteId);
        }
        if (type == DREQ) {
            view.set(REMOTE_QPN, QP);
        }
        edit.accept(view);
        return mad.array();
    }

    void send(CmType type, long remoteId) {
        send(message(type, remoteId, view -> {}));
    }

    void send(byte[] mad) {
        send(mad, CmView.QUEUE_KEY);
    }

    void send(byte[] mad, int qkey) {
        ByteBuffer buffer = ByteBuffer.allocate(mad.length + 32);
        PacketView view = new PacketView().begin(buffer, 0, Opcode.UD_SEND_ONLY, mad.length);
        view.bth().destinationQp(CmView.QP_NUMBER);
        view.deth().set(qkey, CmView.QP_NUMBER);
        buffer.put(view.payloadOffset(), mad);
        view.icrc(icrc.of(flow, view));
        fabric.deliver(new Datagram(flow, 0, FragmentWord.DEFAULT, buffer, 0, view.length()));
    }
}
