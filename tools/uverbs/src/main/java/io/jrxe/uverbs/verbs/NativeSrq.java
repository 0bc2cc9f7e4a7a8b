package io.jrxe.uverbs.verbs;

import io.jrxe.uverbs.ring.ReceiveRing;
import io.jrxe.verbs.SharedReceiveQueue;

final class NativeSrq extends NativeQueue {
    final SharedReceiveQueue srq;
    final ReceiveRing receives;
    /** As the program gave it, which under Linux's rules may be more than the queue holds. */
    private int armedLimit;

    NativeSrq(VerbsContext context, long userHandle, SharedReceiveQueue srq) {
        super(context, userHandle);
        this.srq = srq;
        this.receives = new ReceiveRing(context.shared, srq.maxWr(), srq.maxSge());
        context.device.provider.attach(srq, receives);
    }

    /** 0 once its event has come. */
    int limit() {
        return srq.limit() == 0 ? 0 : armedLimit;
    }

    /** Any limit from the queue's size up is reached when the next receive is taken. */
    void arm(int limit) {
        srq.armLimit(Math.min(limit, srq.maxWr()));
        armedLimit = limit;
    }

    @Override
    AutoCloseable subject() {
        return srq;
    }

    @Override
    void freeRings() {
        receives.ring().free();
    }
}
