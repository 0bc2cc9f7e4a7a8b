package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Gids;
import io.jrxe.engine.core.transport.config.Limits;
import io.jrxe.engine.core.transport.port.Addresses;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.VerbsException;
import io.jrxe.wire.IpAddress;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The multicast groups that a device's UD QPs are attached to. */
public final class MulticastGroups {
    private final Map<IpAddress, Set<QueuePairContext>> members = new HashMap<>();
    private final Map<QueuePairContext, Set<IpAddress>> groupsByQp = new HashMap<>();
    private final Addresses addresses;
    private final Limits limits;

    MulticastGroups(Addresses addresses, Limits limits) {
        this.addresses = addresses;
        this.limits = limits;
    }

    /** Attaching twice is the same as attaching once. */
    public void attach(Gid gid, QueuePairContext qp) {
        IpAddress group = Gids.addressOf(gid);
        if (qp.type() != QpType.UD || !group.isMulticast()) {
            throw new VerbsException(
                    Errno.EINVAL,
                    "only a UD QP can be attached, and only to a multicast address; this is " + qp.type() + " and "
                            + group);
        }
        addresses.check(AddressVector.to(gid), true);
        if (!members.containsKey(group)) {
            limits.requireRoom("multicast groups", members.size(), Limit.MAX_MCAST_GRP);
        }
        members.computeIfAbsent(group, key -> new LinkedHashSet<>()).add(qp);
        groupsByQp.computeIfAbsent(qp, key -> new LinkedHashSet<>()).add(group);
    }

    /** Returns false if the QP was not attached. */
    public boolean detach(IpAddress group, QueuePairContext qp) {
        return remove(members, group, qp) && remove(groupsByQp, qp, group);
    }

    public List<IpAddress> groupsOf(QueuePairContext qp) {
        return List.copyOf(groupsByQp.getOrDefault(qp, Set.of()));
    }

    public Set<QueuePairContext> membersOf(IpAddress group) {
        return members.getOrDefault(group, Set.of());
    }

    private static <K, V> boolean remove(Map<K, Set<V>> sets, K key, V value) {
        Set<V> set = sets.get(key);
        if (set == null || !set.remove(value)) {
            return false;
        }
        if (set.isEmpty()) {
            sets.remove(key);
        }
        return true;
    }
}
