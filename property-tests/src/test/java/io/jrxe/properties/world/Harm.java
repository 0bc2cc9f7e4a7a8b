package io.jrxe.properties.world;

/** What the link does to a packet. */
public enum Harm {
    DROP("drop", 1),
    DUPLICATE("duplicate", 1),
    SWAP("reorder", 1),
    CORRUPT("corrupt", 1),
    DELAY("delay by=20us", 1),
    /** Longer than any ACK timeout: first a loss, and then a stale duplicate. */
    DELAY_PAST_TIMEOUT("delay by=80ms", 2),
    MARK_CONGESTED("ecn", 0);

    private final String rule;
    private final int retries;

    Harm(String rule, int retries) {
        this.rule = rule;
        this.retries = retries;
    }

    /** The start of a fault rule. */
    public String rule() {
        return rule;
    }

    /** The most retries that one harmed packet may cost. A duplicate counts, since it may be a NAK. */
    public int retries() {
        return retries;
    }
}
