package io.jrxe.engine.core.transport.config;

import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.VerbsException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/** A device's limits. */
public final class Limits {
    private final Map<Limit, Long> lowered = new EnumMap<>(Limit.class);
    private Imitation imitation = Imitation.NONE;

    /** The value that a limit has unless it is lowered. */
    public static long highest(Limit limit) {
        return switch (limit) {
            case MAX_PD, MAX_MR, MAX_MW, MAX_AH, MAX_CQ, MAX_QP, MAX_QP_WR, MAX_SRQ, MAX_SRQ_WR -> 1 << 20;
            case MAX_CQE -> 1 << 22;
            case MAX_MR_SIZE -> 1L << 48;
            case MAX_SGE, MAX_SRQ_SGE -> 32;
            case MAX_MCAST_GRP -> 8192;
            case MAX_FAST_REG_PAGE_LIST_LEN -> 512;
            case MAX_INLINE_DATA -> 1024;
            case MAX_QP_RD_ATOM, MAX_QP_INIT_RD_ATOM -> 128;
            case MAX_MSG_SZ -> 1L << 31;
        };
    }

    public static void requireRange(Object name, long value, long least, long most) {
        if (value < least || value > most) {
            throw new VerbsException(Errno.EINVAL, name + " " + value + " is outside " + least + ".." + most);
        }
    }

    public long get(Limit limit) {
        Long value = lowered.get(limit);
        return value != null ? value : highest(limit);
    }

    public void set(Limit limit, long value) {
        lowered.put(limit, value);
    }

    public Imitation imitation() {
        return imitation;
    }

    public void imitate(Imitation adapter) {
        imitation = adapter;
    }

    /** Refuses what the device lacks, because the adapter that it is like does. */
    public void require(Feature feature) {
        String problem = imitation.whyNot(feature);
        if (problem != null) {
            throw new VerbsException(Errno.EOPNOTSUPP, problem);
        }
    }

    /** Refuses a size that is negative or above the limit. */
    public void requireWithin(Object name, long value, Limit limit) {
        if (value < 0) {
            throw new VerbsException(Errno.EINVAL, name + " " + value + " is negative");
        }
        if (value > get(limit)) {
            throw new VerbsException(
                    Errno.EINVAL, name + " " + value + " exceeds the device's " + limit + " of " + describe(limit));
        }
    }

    /** Refuses one more object when the device already has as many as it may. */
    public void requireRoom(String objects, int count, Limit limit) {
        if (count >= get(limit)) {
            throw new VerbsException(
                    Errno.ENOMEM,
                    "the device has " + count + " " + objects + ", and its " + limit + " is " + describe(limit));
        }
    }

    private String describe(Limit limit) {
        boolean imitated = Objects.equals(imitation.limits().get(limit), get(limit));
        return get(limit) + (imitated ? imitation.origin() : "");
    }
}
