package io.jrxe.uverbs.verbs;

import io.jrxe.engine.model.Datasheet;
import io.jrxe.engine.model.Figure;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;

/** Attaching QPs to multicast groups. */
final class MulticastCommands {
    /** {@code max_mcast_qp_attach}. */
    private static final int QPS_PER_GROUP = 56;

    /** The LID means nothing to RoCE, yet the kernel wants the same one for detaching. */
    record Attachment(Gid group, int lid) {}

    private MulticastCommands() {}

    static int qpsPerGroup(Datasheet like) {
        return (int) Math.min(QPS_PER_GROUP, like.get(Figure.MAX_MCAST_QP_ATTACH, QPS_PER_GROUP));
    }

    static void attach(VerbsContext context, VerbsCommand command) {
        Gid group = command.in.gid();
        NativeQp qp = context.qp(command.in.u32());
        Attachment attachment = new Attachment(group, command.in.u16());
        int most = qpsPerGroup(context.device.provider.datasheet());
        if (context.device.provider.otherMembers(group, qp.qp) >= most) {
            throw new VerbsException(
                    Errno.ENOMEM, group + " has " + most + " QPs, which is the device's max_mcast_qp_attach");
        }
        qp.qp.attachMulticast(group);
        qp.attachments.add(attachment);
    }

    static void detach(VerbsContext context, VerbsCommand command) {
        Gid group = command.in.gid();
        NativeQp qp = context.qp(command.in.u32());
        Attachment attachment = new Attachment(group, command.in.u16());
        if (!qp.attachments.contains(attachment)) {
            throw new VerbsException(
                    Errno.EINVAL, qp.qp + " is not attached to " + group + " with LID " + attachment.lid);
        }
        qp.qp.detachMulticast(group);
        qp.attachments.remove(attachment);
    }
}
