package io.jrxe.uverbs.verbs;

import io.jrxe.uverbs.abi.AhAttributes;
import io.jrxe.uverbs.abi.Codes;
import io.jrxe.uverbs.abi.QpMask;
import io.jrxe.uverbs.abi.QpValues;
import io.jrxe.uverbs.abi.Struct;
import io.jrxe.uverbs.device.NativeDevice;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What {@code ibv_query_qp} says of one QP. Most attributes read back as the program gave them, while the engine keeps only
 * what it acts on.
 */
final class QpReport {
    /** The engine advances or rounds these. */
    private static final Set<QpMask> FROM_ENGINE =
            EnumSet.of(QpMask.RQ_PSN, QpMask.SQ_PSN, QpMask.MAX_QP_RD_ATOMIC, QpMask.MAX_DEST_RD_ATOMIC);

    private final NativeDevice device;
    private final QueuePair qp;
    private final Map<QpMask, Integer> given = new EnumMap<>(QpMask.class);
    private @Nullable AhAttributes address;

    QpReport(NativeDevice device, QueuePair qp) {
        this.device = device;
        this.qp = qp;
        if (device.followsLinux && qp.type() == QpType.UD) {
            given.put(QpMask.PATH_MTU, Codes.of(Mtu.MTU_256)); // whatever the port's is
        }
    }

    static void query(VerbsContext context, VerbsCommand command) {
        NativeQp qp = context.qp(command.in.u32());
        command.respond(qp.report.encode(QpCommands.encode(qp.granted), qp.signalsAll));
    }

    boolean hasPort(QpState state) {
        return state != QpState.RESET || given.containsKey(QpMask.PORT) || address != null;
    }

    /** After a change has been made. */
    void record(QpValues values) {
        values.numbers().forEach((attribute, value) -> {
            if (FROM_ENGINE.contains(attribute)) {
                given.remove(attribute);
            } else {
                given.put(attribute, value);
            }
        });
        if (values.has(QpMask.AV)) {
            address = values.address()
                    .asRouted(device.followsLinux ? 0 : values.address().serviceLevel());
        }
    }

    /** The specification has RESET forget every attribute. Linux's rxe goes on reporting them. */
    void acrossReset(Runnable reset) {
        if (device.followsLinux) {
            QpAttributes before = device.provider.attributesOf(qp);
            reset.run();
            given.putIfAbsent(QpMask.RQ_PSN, before.rqPsn());
            given.putIfAbsent(QpMask.SQ_PSN, before.sqPsn());
            given.putIfAbsent(QpMask.MAX_QP_RD_ATOMIC, before.maxRdAtomic());
            given.putIfAbsent(QpMask.MAX_DEST_RD_ATOMIC, before.maxDestRdAtomic());
        } else {
            reset.run();
            given.clear();
            address = null;
        }
    }

    /** The engine's values also stand in for those that another user of an XRC target has set. */
    private Struct encode(Struct capabilities, boolean signalsAll) {
        QpAttributes now = qp.query();
        AhAttributes path = address != null
                ? address
                : now.addressVector().map(device::attributesFor).orElse(AhAttributes.NONE.asRouted(0));
        return path.encodeAsQpDestination()
                .add(AhAttributes.NONE.encodeAsQpDestination()) // the alternate path
                .add(capabilities)
                .u32(given.getOrDefault(QpMask.QKEY, now.qkey()))
                .u32(given.getOrDefault(QpMask.RQ_PSN, now.rqPsn()))
                .u32(given.getOrDefault(QpMask.SQ_PSN, now.sqPsn()))
                .u32(given.getOrDefault(QpMask.DEST_QPN, now.destQpNumber()))
                .u32(given.getOrDefault(QpMask.ACCESS_FLAGS, Codes.of(now.access())))
                .u16(given.getOrDefault(QpMask.PKEY_INDEX, 0))
                .zeros(2) // alt_pkey_index
                .u8(Codes.of(now.state()))
                .u8(Codes.of(now.state()))
                .u8(given.getOrDefault(QpMask.PATH_MTU, Codes.of(now.pathMtu())))
                .u8(given.getOrDefault(QpMask.PATH_MIG_STATE, 0))
                .flag(now.sqDraining())
                .u8(given.getOrDefault(QpMask.MAX_QP_RD_ATOMIC, now.maxRdAtomic()))
                .u8(given.getOrDefault(QpMask.MAX_DEST_RD_ATOMIC, now.maxDestRdAtomic()))
                .u8(given.getOrDefault(QpMask.MIN_RNR_TIMER, now.minRnrTimer()))
                .flag(hasPort(now.state())) // port_num
                .u8(given.getOrDefault(QpMask.TIMEOUT, now.timeout()))
                .u8(given.getOrDefault(QpMask.RETRY_CNT, now.retryCount()))
                .u8(given.getOrDefault(QpMask.RNR_RETRY, now.rnrRetry()))
                .zeros(2) // alt_port_num, alt_timeout
                .flag(signalsAll)
                .zeros(5);
    }
}
