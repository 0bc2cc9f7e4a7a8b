package io.jrxe.uverbs.verbs;

import io.jrxe.uverbs.abi.Fields;
import io.jrxe.uverbs.abi.Struct;
import io.jrxe.uverbs.abi.XrcNote;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpCapabilities;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.XrcDomain;

/** Making, using and destroying QPs. */
final class QpCommands {
    private static final QpCapabilities NO_QUEUES = new QpCapabilities(0, 0, 0, 0, 0);

    private QpCommands() {}

    static void create(VerbsContext context, Command command) {
        long userHandle = command.in.u64();
        XrcNote xrc = command.xrc;
        NativeQp qp;
        if (xrc.kind() == XrcNote.Kind.NEW_TARGET || xrc.kind() == XrcNote.Kind.EXISTING_TARGET) {
            XrcDomain domain = context.xrcDomain(xrc.domain());
            QueuePair made =
                    xrc.kind() == XrcNote.Kind.NEW_TARGET ? domain.createTarget() : domain.openTarget(xrc.detail());
            qp = context.adopt(made, () -> new NativeQp(context, userHandle, made, NO_QUEUES, false));
        } else {
            ProtectionDomain pd = context.pd(command.in.u32());
            QpInit init = readInit(context, command);
            QueuePair made = pd.createQp(init);
            qp = context.adopt(
                    made, () -> new NativeQp(context, userHandle, made, init.capabilities(), init.signalsAll()));
        }
        if (xrc.kind() != XrcNote.Kind.EXISTING_TARGET) {
            context.client.listener.onQueuePairCreated();
        }
        command.respond(
                new Struct()
                        .u32(qp.handle)
                        .u32(qp.qp.qpNumber())
                        .add(encode(qp.granted))
                        .zeros(4),
                qp.receives.ring().location().add(qp.sends.ring().location()));
    }

    static void destroy(VerbsContext context, Command command) {
        NativeQp qp = context.qp(command.in.u32());
        qp.qp.close();
        qp.release();
        command.respond(new Struct().u32(qp.asyncEventsRead));
    }

    /** The provider sends no requests here. It has put them in the ring, and this is the doorbell. */
    static void postSend(VerbsContext context, Command command) {
        NativeQp qp = context.qp(command.in.u32());
        if (command.in.u32() != 0) {
            throw new VerbsException(Errno.EOPNOTSUPP, "work requests must be posted through the QP's ring");
        }
        qp.takeSends(true);
    }

    static void attachMulticast(VerbsContext context, Command command) {
        Gid group = command.in.gid();
        context.qp(command.in.u32()).qp.attachMulticast(group);
    }

    static void detachMulticast(VerbsContext context, Command command) {
        Gid group = command.in.gid();
        context.qp(command.in.u32()).qp.detachMulticast(group);
    }

    static Struct encode(QpCapabilities capabilities) {
        return new Struct()
                .u32(capabilities.maxSendWr())
                .u32(capabilities.maxRecvWr())
                .u32(capabilities.maxSendSge())
                .u32(capabilities.maxRecvSge())
                .u32(capabilities.maxInlineData());
    }

    private static QpInit readInit(VerbsContext context, Command command) {
        Fields in = command.in;
        int sendCq = in.u32();
        int receiveCq = in.u32();
        int srq = in.u32();
        QpCapabilities asked = new QpCapabilities(in.count(), in.count(), in.count(), in.count(), in.count());
        boolean signalsAll = in.u8() != 0;
        int typeCode = in.u8();
        boolean sharesReceives = in.u8() != 0;
        if (command.extended && in.skip(1).u64() != 0) {
            throw new VerbsException(Errno.EOPNOTSUPP, "the device has no QP creation flags or indirection tables");
        }
        QpType type = command.xrc.kind() == XrcNote.Kind.INITIATOR ? QpType.XRC_SEND : typeOf(typeCode);
        boolean receives = type != QpType.XRC_SEND;
        QpInit init = QpInit.of(type, context.cq(sendCq).cq, context.cq(receives ? receiveCq : sendCq).cq)
                .maxSendWr(asked.maxSendWr())
                .maxRecvWr(asked.maxRecvWr())
                .maxSendSge(asked.maxSendSge())
                .maxRecvSge(asked.maxRecvSge())
                .maxInlineData(inlineRoom(context, asked));
        init = sharesReceives && receives ? init.srq(context.srq(srq).srq) : init;
        return signalsAll ? init.signalAll() : init;
    }

    /** Real devices let inline data use the room of the SGEs, and programs count on that without asking. */
    private static int inlineRoom(VerbsContext context, QpCapabilities asked) {
        long most = context.device.verbs.queryDevice().limit(Limit.MAX_INLINE_DATA);
        return (int) Math.max(asked.maxInlineData(), Math.min(most, 16L * asked.maxSendSge()));
    }

    private static QpType typeOf(int code) {
        return switch (code) {
            case 2 -> QpType.RC;
            case 3 -> QpType.UC;
            case 4 -> QpType.UD;
            case 9 -> QpType.XRC_SEND;
            case 8, 0xFF -> throw new VerbsException(Errno.EOPNOTSUPP, "the device has no raw packet or driver QPs");
            default -> throw new VerbsException(Errno.EINVAL, "qp_type " + code + " cannot be made this way");
        };
    }
}
