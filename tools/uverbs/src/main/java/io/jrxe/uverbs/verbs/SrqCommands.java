package io.jrxe.uverbs.verbs;

import io.jrxe.uverbs.abi.Struct;
import io.jrxe.uverbs.abi.XrcNote;
import io.jrxe.uverbs.ring.SharedRing;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.SharedReceiveQueue;
import io.jrxe.verbs.VerbsException;

/** Shared receive queues. */
final class SrqCommands {
    private static final int CHANGE_MAX_WR = 1;
    private static final int CHANGE_LIMIT = 1 << 1;

    private SrqCommands() {}

    static void create(VerbsContext context, VerbsCommand command) {
        long userHandle = command.in.u64();
        ProtectionDomain pd = context.pd(command.in.u32());
        int maxWr = grantedSize(context, command.in.count());
        int maxSge = Math.max(1, command.in.count());
        int limit = command.in.count();
        boolean xrc = command.xrc.kind() == XrcNote.Kind.SRQ;
        SharedReceiveQueue made = xrc
                ? context.xrcDomain(command.xrc.domain())
                        .createSrq(pd, context.cq(command.xrc.detail()).cq, maxWr, maxSge)
                : pd.createSrq(maxWr, maxSge);
        NativeSrq srq = context.adopt(made, () -> new NativeSrq(context, userHandle, made));
        if (limit != 0 && context.device.followsLinux) {
            srq.arm(limit);
            context.client.note("warning: ibv_create_srq has armed srq_limit " + limit
                    + ", as only Linux's rxe does; use ibv_modify_srq for that");
        }
        SharedRing ring = srq.receives.ring();
        int number = xrc ? made.srqNumber() : 0;
        command.respond(
                new Struct().u32(srq.handle).u32(ring.capacity()).u32(maxSge).u32(number),
                ring.location().u32(number).zeros(4));
    }

    static void modify(VerbsContext context, VerbsCommand command) {
        NativeSrq srq = context.srq(command.in.u32());
        int mask = command.in.u32();
        int maxWr = command.in.count();
        int limit = command.in.count();
        long locationAddress = command.in.u64();
        boolean resizes = (mask & CHANGE_MAX_WR) != 0;
        boolean arms = (mask & CHANGE_LIMIT) != 0;
        int size = resizes ? grantedSize(context, maxWr) : srq.srq.maxWr();
        // Linux's rxe holds the new limit against the old size, and the old limit against the new size.
        boolean crosswise = context.device.followsLinux;
        if (arms) {
            requireLimitWithin(limit, crosswise ? srq.srq.maxWr() : size);
        }
        if (resizes && (crosswise || !arms)) {
            requireLimitWithin(srq.limit(), maxWr);
        }
        if (resizes && size < srq.receives.available()) {
            throw new VerbsException(
                    Errno.EINVAL, "max_wr " + maxWr + " is below the " + srq.receives.available() + " posted receives");
        }

        if (resizes) {
            resizeEngineQueue(srq, size, arms ? limit : srq.limit());
            // The ring must move last: a program that is told of a failure goes on using the old one.
            srq.receives.resize(size);
            command.reply.store(locationAddress, 16, srq.receives.ring().location());
        } else if (arms) {
            srq.arm(limit);
        }
    }

    static void query(VerbsContext context, VerbsCommand command) {
        NativeSrq srq = context.srq(command.in.u32());
        command.respond(new Struct()
                .u32(srq.receives.ring().capacity())
                .u32(srq.srq.maxSge())
                .u32(srq.limit())
                .zeros(4));
    }

    static void destroy(VerbsContext context, VerbsCommand command) {
        NativeSrq srq = context.srq(command.in.u32());
        srq.srq.close();
        srq.release();
        command.respond(new Struct().u32(srq.asyncEventsRead));
    }

    /** What the ring for this many receives holds. A size that the engine must refuse stays as it is. */
    private static int grantedSize(VerbsContext context, int asked) {
        long most = context.device.provider.limit(Limit.MAX_SRQ_WR);
        return asked == 0 || asked > most ? asked : (int) Math.min(most, 2L * Integer.highestOneBit(asked) - 1);
    }

    private static void requireLimitWithin(int limit, int size) {
        if (limit > size) {
            throw new VerbsException(Errno.EINVAL, "srq_limit " + limit + " exceeds a max_wr of " + size);
        }
    }

    /** The engine never lets the limit exceed the size, so whichever makes room goes first. */
    private static void resizeEngineQueue(NativeSrq srq, int size, int limit) {
        if (size > 0 && srq.srq.limit() > size) {
            srq.arm(Math.min(limit, size));
        }
        srq.srq.resize(size);
        if (limit != srq.limit()) {
            srq.arm(limit);
        }
    }
}
