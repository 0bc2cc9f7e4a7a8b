package io.jrxe.interop.kernel;

import io.jrxe.interop.support.DropRule.Direction;

/** One end of the lab's bridge. */
enum Side {
    JRXE,
    LINUX;

    Side other() {
        return this == JRXE ? LINUX : JRXE;
    }

    /** The way that this side's packets take. */
    Direction outbound() {
        return this == JRXE ? Direction.HOST_TO_GUEST : Direction.GUEST_TO_HOST;
    }
}
