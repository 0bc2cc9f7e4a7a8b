package io.jrxe.uverbs.verbs;

import io.jrxe.uverbs.abi.Codes;
import io.jrxe.uverbs.abi.QpMask;
import io.jrxe.uverbs.abi.QpValues;
import io.jrxe.uverbs.device.NativeDevice;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttribute;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.VerbsException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * One {@code ibv_modify_qp}. It turns a program's mask and values into the engine's change. Linux lets some wrong values
 * pass, and each of those becomes the value that it acts as there, with a warning.
 */
final class QpModification {
    /** The width of a PSN and of a QP number. */
    private static final int LOW_24_BITS = 0xFF_FFFF;

    private static final int MOST_RETRIES = 7;
    private static final int RNR_TIMER_BITS = 0x1F;
    /** A QP can move between these with no call, so a program may not know which one it is in. */
    private static final Set<QpState> SENDING_STATES = EnumSet.of(QpState.RTS, QpState.SQD, QpState.SQE);

    private final VerbsContext context;
    private final NativeDevice device;
    private final NativeQp qp;
    private final QpValues values;
    private final QpState from;
    private final QpState to;
    /** Linux's rxe consults the state table only for a mask that has {@code IBV_QP_STATE}. */
    private final boolean skipsStateTable;

    private final List<String> warnings = new ArrayList<>();

    private QpModification(VerbsContext context, QpValues values) {
        this.context = context;
        this.device = context.device;
        this.qp = context.qp(values.handle());
        this.values = values;
        this.from = qp.qp.state();
        this.to = values.has(QpMask.STATE) ? Codes.state(values.get(QpMask.STATE)) : from;
        this.skipsStateTable = device.followsLinux && !values.has(QpMask.STATE);
    }

    static void modify(VerbsContext context, VerbsCommand command) {
        new QpModification(context, QpValues.read(command.in)).carryOut();
    }

    private void carryOut() {
        // In the kernel's order, which decides the errno of a call with two faults.
        checkPorts();
        QpChange change = values.has(QpMask.STATE) ? QpChange.to(to) : QpChange.settings();
        if (values.has(QpMask.QKEY)) {
            change = change.qkey(permittedQkey(values.get(QpMask.QKEY)));
        }
        if (values.has(QpMask.AV)) {
            change = addressVector(change);
        }
        if (values.unknownBits() != 0) {
            throw new VerbsException(
                    Errno.EOPNOTSUPP,
                    "the device does not know attr_mask bits 0x" + Integer.toHexString(values.unknownBits()));
        }
        for (QpMask attribute : values.numbers().keySet()) {
            change = add(change, attribute, values.get(attribute));
        }
        boolean resets = values.has(QpMask.STATE) && to == QpState.RESET;
        if (resets
                && device.followsLinux
                && from == QpState.SQD
                && device.provider.attributesOf(qp.qp).sqDraining()) {
            throw invalid(qp.qp + " is still draining, and Linux lets it go only to ERR until it has drained");
        }

        QpChange whole = change;
        if (skipsStateTable) {
            device.provider
                    .overwrite(qp.qp, change)
                    .ifPresent(objection -> warnings.add(objection + "; only Linux's rxe lets that pass"));
        } else if (resets) {
            qp.report.acrossReset(() -> qp.qp.modify(whole));
        } else {
            qp.qp.modify(change);
        }
        qp.report.record(values);
        qp.afterModify(resets);
        warnings.forEach(warning -> context.client.note("warning: ibv_modify_qp of " + qp.qp + ": " + warning));
    }

    private QpChange add(QpChange change, QpMask attribute, int value) {
        return switch (attribute) {
            case STATE, QKEY, AV -> change; // added already
            case EN_SQD_ASYNC_NOTIFY -> change.with(QpAttribute.NOTIFY_WHEN_DRAINED, value != 0);
            case ACCESS_FLAGS -> accessFlags(change, value);
            case PKEY_INDEX ->
                change.pkeyIndex(device.followsLinux ? actingAs(QpAttribute.PKEY_INDEX, value, 0) : value);
            case PORT -> change.port(value);
            case PATH_MTU -> change.pathMtu(pathMtu(value));
            case TIMEOUT -> change.timeout(value);
            case RETRY_CNT ->
                change.retryCount(actingAs(QpAttribute.RETRY_COUNT, value, Math.min(value, MOST_RETRIES)));
            case RNR_RETRY -> change.rnrRetry(actingAs(QpAttribute.RNR_RETRY, value, Math.min(value, MOST_RETRIES)));
            case MIN_RNR_TIMER ->
                change.minRnrTimer(actingAs(QpAttribute.MIN_RNR_TIMER, value, value & RNR_TIMER_BITS));
            case DEST_QPN -> change.destQpNumber(actingAs(QpAttribute.DEST_QP_NUMBER, value, value & LOW_24_BITS));
            // Programs pass any random number as a PSN, so that is worth no warning.
            case RQ_PSN -> change.rqPsn(value & LOW_24_BITS);
            case SQ_PSN -> change.sqPsn(value & LOW_24_BITS);
            case MAX_QP_RD_ATOMIC -> change.maxRdAtomic(value);
            case MAX_DEST_RD_ATOMIC -> change.maxDestRdAtomic(value);
            case ALT_PATH -> throw invalid("RoCE has no alternate paths");
            case CUR_STATE -> {
                checkPresumedState(Codes.state(value));
                yield change;
            }
            case PATH_MIG_STATE -> {
                checkMigrationState(value);
                yield change;
            }
            case CAP -> {
                requireTaken(false, "cap");
                yield change;
            }
        };
    }

    private void checkPorts() {
        for (QpMask attribute : List.of(QpMask.PORT, QpMask.ALT_PATH)) {
            if (values.has(attribute) && values.get(attribute) != 1) {
                throw invalid((attribute == QpMask.PORT ? "port_num " : "alt_port_num ") + values.get(attribute)
                        + " does not exist; the device has only port 1");
            }
        }
        if (values.has(QpMask.AV) && values.has(QpMask.STATE) && to == QpState.RTR && !qp.report.hasPort(from)) {
            throw invalid("a QP cannot go from RESET to RTR, as INIT must first give it a port");
        }
    }

    private QpChange accessFlags(QpChange change, int flags) {
        if (qp.qp.type() == QpType.UD) {
            throw invalid("a UD QP has no qp_access_flags");
        }
        return change.access(Codes.qpAccess(flags));
    }

    private QpChange addressVector(QpChange change) {
        if (qp.qp.type() == QpType.UD) {
            device.sourceOf(values.address());
            requireTaken(false, "ah_attr on a UD QP");
            return change;
        }
        QpChange routed = change.addressVector(device.addressVector(values.address()));
        // The kernel adds the address's port to the mask, which a UC QP in SQD then refuses.
        boolean addsPort = device.followsLinux && values.has(QpMask.STATE) && to != QpState.RTR;
        return addsPort && !values.has(QpMask.PORT) ? routed.port(1) : routed;
    }

    private Mtu pathMtu(int code) {
        Mtu asked = Codes.mtu(code);
        Mtu active = device.activeMtu;
        if (device.followsLinux && asked.bytes() > active.bytes()) {
            warnings.add("path_mtu " + asked.bytes() + " exceeds the port's active_mtu, and acts as " + active.bytes());
            return active;
        }
        return asked;
    }

    /** The specification reserves the Q_Keys with the top bit for privileged programs. */
    private int permittedQkey(int qkey) {
        if (qkey < 0) {
            Privileges.requireNetRaw(
                    context.client, "qkey 0x" + Integer.toHexString(qkey) + " has its top bit set, and");
        }
        return qkey;
    }

    private void checkPresumedState(QpState presumed) {
        boolean hasSqe = qp.qp.type() == QpType.UC || qp.qp.type() == QpType.UD;
        requireTaken(to == QpState.RTS && (presumed != QpState.SQE || hasSqe), "cur_qp_state " + presumed);
        if (presumed != from
                && !skipsStateTable
                && !(SENDING_STATES.contains(presumed) && SENDING_STATES.contains(from))) {
            throw invalid("cur_qp_state is " + presumed + ", but the QP is in " + from);
        }
    }

    private void checkMigrationState(int state) {
        boolean mayMigrate = to == QpState.RTS ? from != QpState.SQE : from == QpState.SQD && to == QpState.SQD;
        requireTaken(mayMigrate && qp.qp.type() != QpType.UD, "path_mig_state");
        if (state != 0) {
            warnings.add("path_mig_state " + state + " does nothing, as RoCE has no alternate paths");
        }
    }

    /** The state table's rule for an attribute that the engine does not have. */
    private void requireTaken(boolean taken, String attribute) {
        if (!taken) {
            String objection = from + " -> " + to + " does not take " + attribute;
            if (!skipsStateTable) {
                throw invalid(objection);
            }
            warnings.add(objection + ", which is ignored");
        }
    }

    private int actingAs(QpAttribute<Integer> attribute, int given, int effective) {
        if (given != effective) {
            warnings.add(
                    attribute + " " + Integer.toUnsignedString(given) + " is out of range, and acts as " + effective);
        }
        return effective;
    }

    private static VerbsException invalid(String reason) {
        return new VerbsException(Errno.EINVAL, reason);
    }
}
