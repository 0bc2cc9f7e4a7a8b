package io.jrxe.engine.device.verbs;

import io.jrxe.engine.Warning;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Warns, once, that a region is being closed under unfinished work. */
final class RegionUseCheck {
    private boolean reported;

    void beforeClose(Handle region, ProtectionDomainHandle pd, int key) {
        String user = reported ? null : userOf(pd, key);
        if (user != null) {
            reported = true;
            pd.device.warnings.report(
                    Warning.Kind.REGION_IN_USE, region + " is deregistered while " + user + " still uses it");
        }
    }

    private static @Nullable String userOf(ProtectionDomainHandle pd, int key) {
        if (pd.sharedQueues.stream().anyMatch(queue -> queue.needs(key))) {
            return "a receive in a shared queue";
        }
        for (QueuePairHandle qp : pd.queuePairs) {
            String user = qp.queues.workUsing(key);
            if (user != null) {
                return user + " on " + qp;
            }
        }
        return pd.sharedQueues.stream()
                .flatMap(SharedReceiveQueueHandle::targets)
                .filter(target -> target.isServing(key)
                        || Stream.ofNullable(target.receiveInUse()).anyMatch(wqe -> wqe.memory.uses(key)))
                .map(target -> "a request from the peer on QP " + target.number())
                .findFirst()
                .orElse(null);
    }
}
