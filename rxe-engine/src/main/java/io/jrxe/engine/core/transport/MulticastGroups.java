package io.jrxe.engine.core.transport;

import io.jrxe.engine.core.Gids;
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

    /** Attaching twice is the same as attaching once. */
    public void attach(Gid gid, QueuePairContext qp) {
        IpAddress group = Gids.addressOf(gid);
        if (qp.type() != QpType.UD || !group.isMulticast()) {
            throw new VerbsException(
                    Errno.EINVAL,
                    "only a UD QP can be attached, and only to a multicast address; this is " + qp.type() + " and "
                            + group);
        }
        StateTable.checkAddress(qp.adapter, AddressVector.to(gid), true);
        if (!members.containsKey(group)) {
            qp.adapter.limits.requireRoom("multicast groups", members.size(), Limit.MAX_MCAST_GRP);
        }
        members.computeIfAbsent(group, key -> new LinkedHashSet<>()).add(qp);
    }

    /** Returns false if the QP was not attached. */
    public boolean detach(IpAddress group, QueuePairContext qp) {
        Set<QueuePairContext> attached = members.get(group);
        boolean removed = attached != null && attached.remove(qp);
        if (attached != null && attached.isEmpty()) {
            members.remove(group);
        }
        return removed;
    }

    public List<IpAddress> groupsOf(QueuePairContext qp) {
        return members.entrySet().stream()
                .filter(entry -> entry.getValue().contains(qp))
                .map(Map.Entry::getKey)
                .toList();
    }

    public Set<QueuePairContext> membersOf(IpAddress group) {
        return members.getOrDefault(group, Set.of());
    }
}
