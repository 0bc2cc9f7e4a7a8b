package io.jrxe.uverbs.verbs;

import io.jrxe.verbs.QueuePair;

/** A CQ, QP or SRQ: an engine object with rings, about which events can come. */
abstract class NativeQueue {
    final VerbsContext context;
    final int handle;
    /** The library's pointer to its own object, which events carry. */
    final long userHandle;
    /** Destroying reports this, and the library then waits for as many acknowledgements. */
    int asyncEventsRead;

    NativeQueue(VerbsContext context, long userHandle) {
        this.context = context;
        this.handle = context.handles.next();
        this.userHandle = userHandle;
    }

    static int ringsOf(AutoCloseable subject) {
        return subject instanceof QueuePair ? 2 : 1;
    }

    abstract AutoCloseable subject();

    abstract void freeRings();

    /** The engine's object is closed. An unread event about it would be a pointer to freed memory. */
    final void release() {
        context.handles.remove(handle);
        context.router.queues.remove(subject());
        context.asyncEvents.withdraw(this);
        context.client.mappings.giveBack(ringsOf(subject()));
        freeRings();
    }
}
