package io.jrxe.verbs;

import java.util.Set;

/**
 * The name of one field that a {@link QpChange} can hold.
 *
 * @param <T> the type of its value
 */
@SuppressWarnings("UnusedTypeParameter") // it types the values in QpChange
public final class QpAttribute<T> {
    public static final QpAttribute<Set<Access>> ACCESS_FLAGS = new QpAttribute<>("qp_access_flags");
    public static final QpAttribute<Integer> PKEY_INDEX = new QpAttribute<>("pkey_index");
    public static final QpAttribute<Integer> PORT = new QpAttribute<>("port_num");
    public static final QpAttribute<Integer> QKEY = new QpAttribute<>("qkey");
    public static final QpAttribute<AddressVector> ADDRESS_VECTOR = new QpAttribute<>("ah_attr");
    public static final QpAttribute<Mtu> PATH_MTU = new QpAttribute<>("path_mtu");
    public static final QpAttribute<Integer> DEST_QP_NUMBER = new QpAttribute<>("dest_qp_num");
    public static final QpAttribute<Integer> RQ_PSN = new QpAttribute<>("rq_psn");
    public static final QpAttribute<Integer> MAX_DEST_RD_ATOMIC = new QpAttribute<>("max_dest_rd_atomic");
    public static final QpAttribute<Integer> MIN_RNR_TIMER = new QpAttribute<>("min_rnr_timer");
    public static final QpAttribute<Integer> SQ_PSN = new QpAttribute<>("sq_psn");
    public static final QpAttribute<Integer> TIMEOUT = new QpAttribute<>("timeout");
    public static final QpAttribute<Integer> RETRY_COUNT = new QpAttribute<>("retry_cnt");
    public static final QpAttribute<Integer> RNR_RETRY = new QpAttribute<>("rnr_retry");
    public static final QpAttribute<Integer> MAX_RD_ATOMIC = new QpAttribute<>("max_rd_atomic");
    public static final QpAttribute<Boolean> NOTIFY_WHEN_DRAINED = new QpAttribute<>("en_sqd_async_notify");

    private final String name;

    private QpAttribute(String name) {
        this.name = name;
    }

    /** The field's name in {@code ibv_qp_attr}. */
    @Override
    public String toString() {
        return name;
    }
}
