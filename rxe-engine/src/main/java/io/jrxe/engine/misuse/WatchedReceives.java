package io.jrxe.engine.misuse;

import io.jrxe.engine.core.queue.ReceiveRing;
import io.jrxe.engine.core.queue.ReceiveWqe;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * A QP's or a shared queue's receives, as {@link RegionUsers} sees them.
 *
 * @param source what the QPs that take from it know it by
 * @param reachable whether any QP could take a receive from it now
 * @param naming puts one of its receives in words
 */
record WatchedReceives(
        ReceiveRing ring, Object source, BooleanSupplier reachable, Function<ReceiveWqe, String> naming) {}
