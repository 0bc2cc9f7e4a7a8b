package io.jrxe.engine.core.transport;

import io.jrxe.wire.IpAddress;
import java.util.ArrayList;
import java.util.List;

/**
 * The addresses at which a device answers. The first faces the network. Any others serve only the device's own QPs, so
 * that programs on one device can use each entry of its GID table.
 */
public final class Addresses {
    private final List<IpAddress> all = new ArrayList<>();

    Addresses(IpAddress first) {
        all.add(first);
    }

    public void add(IpAddress address) {
        if (!contains(address)) {
            all.add(address);
        }
    }

    public List<IpAddress> all() {
        return List.copyOf(all);
    }

    public boolean contains(IpAddress address) {
        return all.contains(address);
    }

    /** As in IP, a packet to one of our own addresses also comes from it. One to a group needs its IP version. */
    public IpAddress sourceFor(IpAddress peer) {
        if (peer.isMulticast()) {
            return all.stream()
                    .filter(own -> own.isIpv4() == peer.isIpv4())
                    .findFirst()
                    .orElse(all.get(0));
        }
        return contains(peer) ? peer : all.get(0);
    }

    /** Whether a packet from {@code source} comes from the device that is known as {@code peer}. */
    boolean isSameDevice(IpAddress peer, IpAddress source) {
        return peer.equals(source) || (contains(peer) && contains(source));
    }
}
