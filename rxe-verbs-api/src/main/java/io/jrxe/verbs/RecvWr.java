package io.jrxe.verbs;

import java.util.List;

/** {@code ibv_recv_wr}: where one incoming message is to go. Immutable, so it can be posted again and again. */
public record RecvWr(long wrId, List<Sge> sges) {
    public RecvWr {
        sges = List.copyOf(sges);
    }

    public static RecvWr of(long wrId, Sge... sges) {
        return new RecvWr(wrId, List.of(sges));
    }
}
