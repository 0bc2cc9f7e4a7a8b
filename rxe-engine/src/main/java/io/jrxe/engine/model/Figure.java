package io.jrxe.engine.model;

import java.util.Locale;

/** The numbers of {@code ibv_devinfo -v} that matter and are not a {@link io.jrxe.verbs.Limit}, named as it prints them. */
public enum Figure {
    VENDOR_ID(32),
    VENDOR_PART_ID(32),
    HW_VER(32),
    PHYS_PORT_CNT(8),
    PAGE_SIZE_CAP(64),
    DEVICE_CAP_FLAGS(64),
    DEVICE_CAP_FLAGS_EX(64),
    MAX_SGE_RD(32),
    MAX_RES_RD_ATOM(32),
    /** As {@code ibv_atomic_cap}: 0 for none, 1 within the adapter, 2 together with the processors. */
    ATOMIC_CAP(8),
    MAX_MCAST_QP_ATTACH(32),
    LOCAL_CA_ACK_DELAY(8),
    /** In bytes. */
    MAX_MTU(16),
    /** In bytes. */
    ACTIVE_MTU(16);

    final int bits;

    Figure(int bits) {
        this.bits = bits;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
