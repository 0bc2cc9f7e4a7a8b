package io.jrxe.uverbs.verbs;

import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;

/** Attaching QPs to multicast groups. */
final class MulticastCommands {
    /** {@code max_mcast_qp_attach}. */
    static final int QPS_PER_GROUP = 56;

    /** The LID means nothing to RoCE, yet the kernel wants the same one for detaching. */
    record Attachment(Gid group, int lid) {}

    private MulticastCommands() {}

    static void attach(VerbsContext context, VerbsCommand command) {
        Gid group = command.in.gid();
        NativeQp qp = context.qp(command.in.u32());
        Attachment attachment = new Attachment(group, command.in.u16());
        if (context.device.provider.otherMembers(group, qp.qp) >= QPS_PER_GROUP) {
            throw new VerbsException(
                    Errno.ENOMEM, group + " has " + QPS_PER_GROUP + " QPs, which is the device's max_mcast_qp_attach");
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
