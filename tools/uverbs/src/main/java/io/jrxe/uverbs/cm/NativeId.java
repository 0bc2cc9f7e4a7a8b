package io.jrxe.uverbs.cm;

import io.jrxe.engine.provider.ForeignCmId;
import io.jrxe.engine.provider.ForeignCmId.Statement;
import io.jrxe.uverbs.cm.SocketAddress.Family;
import io.jrxe.uverbs.device.NativeDevice;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.CmEvent;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** What Linux keeps for an {@code rdma_cm_id}: its addresses, route, options and unread events. */
final class NativeId {
    private static final int PSN_COUNT = 1 << 24;

    enum Phase {
        IDLE,
        BOUND,
        LISTENING,
        ADDRESS_RESOLVED,
        ROUTE_RESOLVED,
        /** From the request on, for good. The engine's id knows the details. */
        IN_EXCHANGE
    }

    /** A multicast membership. */
    static final class Membership {
        final NativeId id;
        final int handle;
        final long userHandle;
        int eventsRead;

        Membership(NativeId id, int handle, long userHandle) {
            this.userHandle = userHandle;
            this.id = id;
            this.handle = handle;
        }
    }

    final Space space;
    final QpType type;
    final int handle;
    final int startingPsn = ThreadLocalRandom.current().nextInt(PSN_COUNT);
    final Set<Membership> memberships = new HashSet<>();

    /** A listener's include its requests. */
    final Set<UnreadEvent> unread = new LinkedHashSet<>();

    /** A listener on the wildcard address has one on each further device of its host. */
    final Map<NativeDevice, ForeignCmId> furtherListeners = new LinkedHashMap<>();

    /** The host's first, until an address chooses another. */
    NativeDevice device;

    ForeignCmId engineId;
    CmChannel channel;
    Phase phase = Phase.IDLE;
    boolean hasRejected;

    /** The library's pointer to its own id. One that a request has made gets it on being accepted. */
    long userHandle;

    /** Destroying reports this, and the library then waits for as many acknowledgements. */
    int eventsRead;

    /** False if its port space or type of QP does not exist on RoCE. */
    boolean takesRequests;

    /** How many more requests a listener may have unread. */
    int backlogRoom;

    /** As the program named them, and reads them back. */
    SocketAddress source = SocketAddress.NONE;

    SocketAddress destination = SocketAddress.NONE;

    /** Whether the source is one of the device's own, so that the program can use the device. */
    boolean onDevice;

    int partitionKey;
    PortTable.@Nullable Port port;

    /** Where packets go. */
    @Nullable
    Gid peer;

    @Nullable
    Route route;

    /** What this end has told its peer. */
    @Nullable
    Statement statement;

    boolean reusesAddress;
    Optional<Boolean> oneFamilyOption = Optional.empty();
    int trafficClass;
    OptionalInt ackTimeout = OptionalInt.empty();

    /** It enters the channel and its table. */
    NativeId(CmChannel channel, NativeDevice device, ForeignCmId engineId, Space space, QpType type) {
        this.channel = channel;
        this.device = device;
        this.engineId = engineId;
        this.space = space;
        this.type = type;
        this.handle = channel.table.ids.add(this);
        channel.members.add(this);
        engineId.observe(this::onEvent);
    }

    /** Before there is any exchange. */
    void moveTo(NativeDevice chosen) {
        if (chosen != device) {
            ForeignCmId moved = chosen.provider.createCmId(space.onTheWire, type);
            device.provider.discard(engineId);
            device = chosen;
            engineId = moved;
            engineId.observe(this::onEvent);
        }
    }

    boolean isDatagram() {
        return type == QpType.UD;
    }

    /** Whether a request made it. It then has no port of its own, but lives on its listener's. */
    boolean isPassive() {
        return phase == Phase.IN_EXCHANGE && port == null;
    }

    /** As with sockets, the IPv6 wildcard takes in IPv4 too unless an option says otherwise. */
    boolean keepsToFamily() {
        return oneFamilyOption.orElse(source.family() == Family.IPV4);
    }

    /** To Linux a loopback address is a wildcard too. Here it can be the device's own. */
    boolean isWildcard(SocketAddress address) {
        return address.isUnspecified()
                || (address.isLoopback()
                        && !(address.isIp() && device.gidTable().contains(address.gid())));
    }

    void require(Phase... allowed) {
        if (!List.of(allowed).contains(phase)) {
            throw new VerbsException(
                    Errno.EINVAL, "it needs an id that is in " + List.of(allowed) + ", but this one is " + phase);
        }
    }

    NativeId requireDevice() {
        if (!onDevice) {
            throw new VerbsException(
                    Errno.EINVAL, "the id has no device yet: resolve an address, or bind it to one of the device's");
        }
        return this;
    }

    /** An event that needs no peer. */
    void raise(CmEvent.Type event, int status, String explanation) {
        onEvent(event, status, new byte[0], explanation);
    }

    /** With no fault rule. The requests that were never read go too, as nobody else knows of them. */
    void destroy() {
        device.provider.discard(engineId);
        furtherListeners.values().forEach(device.provider::discard);
        for (UnreadEvent event : List.copyOf(unread)) {
            channel.withdraw(event);
            if (event.request != null) {
                event.request.destroy();
            }
        }
        memberships.forEach(membership -> channel.table.memberships.remove(membership.handle));
        if (port != null) {
            channel.table.ports.release(this, port);
        }
        channel.table.ids.remove(handle);
        channel.members.remove(this);
    }

    /** As in Linux, an id that has not been accepted has no name in the program, and so no events. */
    private void onEvent(CmEvent.Type event, int status, byte[] privateData, String explanation) {
        if (userHandle != 0) {
            channel.add(UnreadEvent.about(this, event, status, privateData, explanation));
        }
    }
}
