package io.jrxe.engine.core.transport.qp;

import io.jrxe.engine.core.transport.config.TransportProfile;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttribute;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpType;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/** The attributes of a QP that {@code modify} has set, as granted. {@link QpChange} says what each means. */
public record QpSettings(
        Set<Access> access,
        Optional<AddressVector> addressVector,
        Mtu pathMtu,
        int destQpNumber,
        int qkey,
        int minRnrTimer,
        int timeout,
        int retryCount,
        int rnrRetry,
        int maxRdAtomic,
        int maxDestRdAtomic) {

    /** A datagram has no path, and is limited by the port. */
    public static QpSettings unset(QpType type, Mtu activeMtu) {
        return new QpSettings(
                Set.of(), Optional.empty(), type == QpType.UD ? activeMtu : Mtu.MTU_256, 0, 0, 0, 0, 0, 0, 0, 0);
    }

    public QpSettings with(QpChange change, TransportProfile profile) {
        return new QpSettings(
                change.get(QpAttribute.ACCESS_FLAGS).map(QpSettings::frozen).orElse(access),
                change.get(QpAttribute.ADDRESS_VECTOR).or(() -> addressVector),
                change.get(QpAttribute.PATH_MTU).orElse(pathMtu),
                change.get(QpAttribute.DEST_QP_NUMBER).orElse(destQpNumber),
                change.get(QpAttribute.QKEY).orElse(qkey),
                change.get(QpAttribute.MIN_RNR_TIMER).orElse(minRnrTimer),
                change.get(QpAttribute.TIMEOUT).orElse(timeout),
                change.get(QpAttribute.RETRY_COUNT).orElse(retryCount),
                change.get(QpAttribute.RNR_RETRY).orElse(rnrRetry),
                change.get(QpAttribute.MAX_RD_ATOMIC).map(profile::grantedDepth).orElse(maxRdAtomic),
                change.get(QpAttribute.MAX_DEST_RD_ATOMIC)
                        .map(profile::grantedDepth)
                        .orElse(maxDestRdAtomic));
    }

    private static Set<Access> frozen(Set<Access> access) {
        return access.isEmpty() ? Set.of() : Collections.unmodifiableSet(EnumSet.copyOf(access));
    }
}
