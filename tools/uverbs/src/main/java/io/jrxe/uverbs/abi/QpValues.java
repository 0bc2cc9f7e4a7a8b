package io.jrxe.uverbs.abi;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/**
 * {@code ib_uverbs_modify_qp}: the attributes that a program's mask selects, as it gave them.
 *
 * @param numbers a value for each bit of the mask. For the alternate path it is the port, and for the others
 *     that are no single number 0
 * @param unknownBits the rest of the mask
 */
public record QpValues(int handle, Map<QpMask, Integer> numbers, AhAttributes address, int unknownBits) {
    public static final int DESTINATION_BYTES = 32;

    public static QpValues read(Fields in) {
        AhAttributes address = AhAttributes.readAsQpDestination(in);
        int handle = in.skip(DESTINATION_BYTES).u32();
        int mask = in.u32();
        Map<QpMask, Integer> all = new EnumMap<>(QpMask.class);
        all.put(QpMask.QKEY, in.u32());
        all.put(QpMask.RQ_PSN, in.u32());
        all.put(QpMask.SQ_PSN, in.u32());
        all.put(QpMask.DEST_QPN, in.u32());
        all.put(QpMask.ACCESS_FLAGS, in.u32());
        all.put(QpMask.PKEY_INDEX, in.u16());
        all.put(QpMask.STATE, in.skip(2).u8());
        all.put(QpMask.CUR_STATE, in.u8());
        all.put(QpMask.PATH_MTU, in.u8());
        all.put(QpMask.PATH_MIG_STATE, in.u8());
        all.put(QpMask.EN_SQD_ASYNC_NOTIFY, in.u8());
        all.put(QpMask.MAX_QP_RD_ATOMIC, in.u8());
        all.put(QpMask.MAX_DEST_RD_ATOMIC, in.u8());
        all.put(QpMask.MIN_RNR_TIMER, in.u8());
        all.put(QpMask.PORT, in.u8());
        all.put(QpMask.TIMEOUT, in.u8());
        all.put(QpMask.RETRY_CNT, in.u8());
        all.put(QpMask.RNR_RETRY, in.u8());
        all.put(QpMask.ALT_PATH, in.u8()); // alt_port_num

        Map<QpMask, Integer> selected = new EnumMap<>(QpMask.class);
        for (QpMask attribute : QpMask.values()) {
            if ((mask & attribute.bit()) != 0) {
                selected.put(attribute, all.getOrDefault(attribute, 0));
                mask &= ~attribute.bit();
            }
        }
        return new QpValues(handle, Collections.unmodifiableMap(selected), address, mask);
    }

    public boolean has(QpMask attribute) {
        return numbers.containsKey(attribute);
    }

    /** For an attribute that the mask selects. */
    public int get(QpMask attribute) {
        return Objects.requireNonNull(numbers.get(attribute));
    }
}
