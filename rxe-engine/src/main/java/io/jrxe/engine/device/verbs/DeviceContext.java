package io.jrxe.engine.device.verbs;

import io.jrxe.engine.Warning;
import io.jrxe.engine.core.Gids;
import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.transport.Adapter;
import io.jrxe.engine.fault.VerbsCall;
import io.jrxe.engine.inject.FaultInjector;
import io.jrxe.engine.misuse.PayloadWatch;
import io.jrxe.engine.misuse.Warnings;
import io.jrxe.engine.model.Datasheet;
import io.jrxe.engine.runtime.Driver;
import io.jrxe.engine.runtime.Port;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionChannel;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.DeviceAttributes;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.PortAttributes;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.XrcDomain;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The verbs of an open device, and what the objects made from it share. In libibverbs it is {@code ibv_context}. */
public abstract class DeviceContext implements Device {
    private record Attributes(long nodeGuid, Map<Limit, Long> limits) implements DeviceAttributes {
        @Override
        public long limit(Limit limit) {
            return Objects.requireNonNull(limits.get(limit));
        }
    }

    private record PortState(State state, Mtu maxMtu, Mtu activeMtu, int udpPort) implements PortAttributes {}

    public final Driver driver;
    public final Adapter adapter;
    public final Datasheet datasheet;
    public final FaultInjector faults;
    public final Warnings warnings;
    public final AsyncEventQueue events;
    final RegionRegistry regions;
    public final @Nullable PayloadWatch payloads;
    public final SplittableRandom random;
    final Map<String, XrcDomainHandle.Shared> namedXrcDomains = new HashMap<>();

    int protectionDomains;
    int completionQueues;
    int sharedReceiveQueues;
    int addressHandles;
    int xrcDomains;

    protected final Set<Handle> objects = new LinkedHashSet<>();
    protected boolean closed;

    private boolean warnedOfIcrc;

    protected DeviceContext(Driver driver, DeviceSetup setup, Port port, PayloadWatch payloads) {
        this.driver = driver;
        this.random = setup.random();
        this.warnings = new Warnings(setup.adapter().name(), setup.warnings(), driver);
        this.payloads = setup.warnings().checksPayloads() ? payloads : null;
        this.adapter = new Adapter(setup.adapter(), driver.timeline, port, this::onIgnoredIcrc);
        this.datasheet = setup.like();
        adapter.limits.imitate(datasheet.imitation());
        this.events = new AsyncEventQueue(driver, adapter.counters);
        this.regions = new RegionRegistry(setup.keys(), adapter, warnings, this.payloads);
        this.faults = new FaultInjector(adapter, setup.limits(), this::onDeviceEvent, driver::defer);
    }

    /** A fault rule has removed the device. */
    protected abstract void onRemoved(String explanation);

    @Override
    public String name() {
        return adapter.settings.name();
    }

    @Override
    public DeviceAttributes queryDevice() {
        return driver.read(() -> {
            begin(VerbsCall.QUERY_DEVICE);
            Map<Limit, Long> limits = new EnumMap<>(Limit.class);
            for (Limit limit : Limit.values()) {
                limits.put(limit, adapter.limits.get(limit));
            }
            return new Attributes(adapter.settings.nodeGuid(), Collections.unmodifiableMap(limits));
        });
    }

    @Override
    public PortAttributes queryPort() {
        return driver.read(() -> {
            begin(VerbsCall.QUERY_PORT);
            PortAttributes.State state = faults.isPortDown() ? PortAttributes.State.DOWN : PortAttributes.State.ACTIVE;
            return new PortState(state, datasheet.maxMtu(), adapter.settings.activeMtu(), adapter.settings.udpPort());
        });
    }

    @Override
    public List<Gid> gids() {
        return driver.read(() -> adapter.addresses.all().stream().map(Gids::of).toList());
    }

    @Override
    public long counter(Counter counter) {
        return driver.read(() -> adapter.counters.get(counter));
    }

    @Override
    public Map<Counter, Long> counters() {
        return driver.read(adapter.counters::snapshot);
    }

    @Override
    public ProtectionDomain allocPd() {
        return driver.call(() -> {
            begin(VerbsCall.ALLOC_PD);
            adapter.limits.requireRoom("protection domains", protectionDomains, Limit.MAX_PD);
            return adopt(new ProtectionDomainHandle(this));
        });
    }

    @Override
    public CompletionQueue createCq(int capacity) {
        return driver.call(() -> newCompletionQueue(capacity, null));
    }

    @Override
    public CompletionQueue createCq(int capacity, CompletionChannel channel) {
        return driver.call(() ->
                newCompletionQueue(capacity, own(channel, CompletionChannelHandle.class, "the completion channel")));
    }

    @Override
    public CompletionChannel createCompletionChannel() {
        return driver.call(() -> {
            begin(VerbsCall.CREATE_COMP_CHANNEL);
            return adopt(new CompletionChannelHandle(this));
        });
    }

    @Override
    public XrcDomain openXrcd() {
        return driver.call(() -> XrcDomainHandle.open(this, null, XrcDomain.Open.CREATE));
    }

    @Override
    public XrcDomain openXrcd(String name, XrcDomain.Open how) {
        return driver.call(() ->
                XrcDomainHandle.open(this, Objects.requireNonNull(name, "name"), Objects.requireNonNull(how, "how")));
    }

    @Override
    public Optional<AsyncEvent> getAsyncEvent(Duration timeout) {
        driver.enter();
        try {
            BooleanSupplier ready = () -> {
                requireOpen();
                return !events.isEmpty();
            };
            return driver.await(ready, timeout) ? Optional.of(events.remove()) : Optional.empty();
        } finally {
            driver.leave();
        }
    }

    @Override
    public String toString() {
        return name();
    }

    /** What every call begins with. Polling goes on after a removal, so that flushed work can be collected. */
    public final void begin(VerbsCall call) {
        requireOpen();
        if (faults.isRemoved() && call != VerbsCall.POLL_CQ) {
            throw new VerbsException(Errno.ENODEV, name() + " has been removed");
        }
        faults.onCall(call);
    }

    public <T extends Handle> T adopt(T object) {
        object.origin = payloads != null ? Leaks.caller() : "";
        objects.add(object);
        return object;
    }

    void forget(Handle object) {
        objects.remove(object);
    }

    /** The open handle behind an object that the caller passed in. */
    public <T extends Handle> T own(Object object, Class<T> type, String what) {
        if (!type.isInstance(object) || type.cast(object).device != this) {
            throw new VerbsException(Errno.EINVAL, what + " does not belong to " + name());
        }
        T handle = type.cast(object);
        handle.requireOpen();
        return handle;
    }

    protected final void requireOpen() {
        if (closed) {
            throw new VerbsException(Errno.EBADF, name() + " is closed");
        }
    }

    private CompletionQueue newCompletionQueue(int capacity, @Nullable CompletionChannelHandle channel) {
        begin(VerbsCall.CREATE_CQ);
        CompletionQueueHandle.checkCapacity(adapter.limits, capacity);
        adapter.limits.requireRoom("completion queues", completionQueues, Limit.MAX_CQ);
        return adopt(new CompletionQueueHandle(this, capacity, channel));
    }

    private void onDeviceEvent(AsyncEvent.Type type, String explanation) {
        if (closed) {
            return; // its rules end with it, and nobody can read what that raises
        }
        events.raise(type, null, explanation);
        if (type == AsyncEvent.Type.DEVICE_FATAL) {
            onRemoved(explanation);
        }
    }

    private void onIgnoredIcrc(Packet packet) {
        if (!warnedOfIcrc) {
            warnedOfIcrc = true;
            warnings.reportLater(
                    Warning.Kind.BAD_ICRC,
                    "accepted a wrong ICRC from " + packet.flow.source() + " on " + packet.toDatagram()
                            + "; icrc_ignored counts any more");
        }
    }
}
