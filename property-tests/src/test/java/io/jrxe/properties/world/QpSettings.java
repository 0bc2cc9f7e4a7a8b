package io.jrxe.properties.world;

import io.jrxe.verbs.Access;
import java.util.Optional;

/**
 * How one end of a connection is set up.
 *
 * @param withheld a right that is missing from its {@code qp_access_flags}
 */
public record QpSettings(
        int psn, Depths depths, Retries retries, Start start, Optional<Access> withheld, boolean signalsAll) {
    /** When the QP goes on from RTR, where {@code max_rd_atomic} is still unset, to RTS. */
    public enum Start {
        AT_ONCE,
        AT_FIRST_POST,
        NEVER
    }

    @Override
    public String toString() {
        return "psn 0x%x, %s, %s".formatted(psn, depths, retries)
                + switch (start) {
                    case AT_ONCE -> "";
                    case AT_FIRST_POST -> ", in RTR until it posts";
                    case NEVER -> ", left in RTR";
                }
                + withheld.map(right -> ", without " + right).orElse("")
                + (signalsAll ? ", sq_sig_all" : "");
    }
}
