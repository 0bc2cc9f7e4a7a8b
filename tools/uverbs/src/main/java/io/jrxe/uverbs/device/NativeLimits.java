package io.jrxe.uverbs.device;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.Profile;
import io.jrxe.verbs.Limit;

/** The limits that a native device starts from. A program can reach each of them; {@code --limit} sets others. */
public final class NativeLimits {
    private NativeLimits() {}

    public static DeviceOptions optionsFor(Profile profile) {
        DeviceOptions reachable = DeviceOptions.defaults()
                // Linux gives a process 65,530 mappings. A QP's rings take two of them, and other queues' one.
                .limit(Limit.MAX_QP, 30_000)
                .limit(Limit.MAX_CQ, 60_000)
                .limit(Limit.MAX_SRQ, 60_000)
                // These take only heap.
                .limit(Limit.MAX_PD, 65_536)
                .limit(Limit.MAX_MR, 262_144)
                .limit(Limit.MAX_MW, 65_536)
                .limit(Limit.MAX_AH, 32_767)
                // The largest ring or region must fit in one mapping.
                .limit(Limit.MAX_CQE, 1_048_575)
                .limit(Limit.MAX_QP_WR, 32_767)
                .limit(Limit.MAX_SRQ_WR, 32_767)
                .limit(Limit.MAX_MR_SIZE, 1L << 43);
        return switch (profile) {
            case STRICT, CONNECTX -> reachable;
            case LINUX ->
                reachable
                        .limit(Limit.MAX_CQE, 32_767)
                        .limit(Limit.MAX_SRQ_SGE, 27)
                        .limit(Limit.MAX_INLINE_DATA, 512);
        };
    }
}
