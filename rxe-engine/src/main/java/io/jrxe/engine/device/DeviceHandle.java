package io.jrxe.engine.device;

import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.Warning;
import io.jrxe.engine.core.Gids;
import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.cm.ConnectionManager;
import io.jrxe.engine.core.transport.Adapter;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.fault.FaultRule.Direction;
import io.jrxe.engine.fault.InjectedFault;
import io.jrxe.engine.fault.VerbsCall;
import io.jrxe.engine.inject.ActiveFault;
import io.jrxe.engine.inject.FaultInjector;
import io.jrxe.engine.misuse.PayloadWatch;
import io.jrxe.engine.misuse.Warnings;
import io.jrxe.engine.rule.Rule;
import io.jrxe.engine.runtime.Driver;
import io.jrxe.engine.runtime.Port;
import io.jrxe.engine.trace.TraceListener;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionChannel;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.DeviceAttributes;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.PortAttributes;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.XrcDomain;
import io.jrxe.verbs.cm.EventChannel;
import io.jrxe.wire.IpAddress;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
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

/** An open device: its core, joined to a port through its fault rules, and the objects made from it. */
final class DeviceHandle implements RxeDevice {
    private record Attributes(long nodeGuid, Map<Limit, Long> limits) implements DeviceAttributes {
        @Override
        public long limit(Limit limit) {
            return Objects.requireNonNull(limits.get(limit));
        }
    }

    private record PortState(State state, Mtu maxMtu, Mtu activeMtu, int udpPort) implements PortAttributes {}

    final Driver driver;
    final Adapter adapter;
    final FaultInjector faults;
    final Warnings warnings;
    final AsyncEventQueue events;
    final RegionRegistry regions;
    final @Nullable PayloadWatch payloads;
    final SplittableRandom random;
    final SplittableRandom cmRandom;
    final ConnectionManager connections;
    final CmPorts cmPorts;
    final Map<String, XrcDomainHandle.Shared> namedXrcDomains = new HashMap<>();

    int protectionDomains;
    int completionQueues;
    int sharedReceiveQueues;
    int addressHandles;
    int xrcDomains;

    private final OpenDevices openDevices;
    private final Port port;
    private final SplittableRandom faultRandom;
    private final Set<Handle> objects = new LinkedHashSet<>();
    private final Set<FaultHandle> ownFaults = new LinkedHashSet<>();
    private final Set<CaptureFile> captures = new LinkedHashSet<>();
    private final Map<TraceListener, TraceListener> guardedListeners = new HashMap<>();
    private boolean warnedOfIcrc;
    private boolean closed;

    DeviceHandle(OpenDevices openDevices, DeviceSetup setup, Port port) {
        this.openDevices = openDevices;
        this.port = port;
        this.driver = openDevices.driver;
        this.random = setup.random();
        this.faultRandom = random.split();
        this.warnings = new Warnings(setup.adapter().name(), setup.warnings(), driver);
        this.payloads = setup.warnings().checksPayloads() ? openDevices.payloads : null;
        this.adapter = new Adapter(setup.adapter(), driver.timeline, port, this::onIgnoredIcrc);
        this.events = new AsyncEventQueue(driver, adapter.counters);
        this.regions = new RegionRegistry(setup.keys(), adapter.limits, payloads);
        this.faults = new FaultInjector(adapter, setup.limits(), this::onDeviceEvent, driver::defer);
        this.cmRandom = random.split();
        this.cmPorts = new CmPorts(cmRandom);
        this.connections = new ConnectionManager(adapter, cmRandom);
        port.attach(
                adapter,
                faults.wrap(Direction.OUT, port),
                faults.wrap(Direction.IN, adapter::receive),
                notice -> warnings.reportLater(Warning.Kind.SLOW_PATH, notice));
    }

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
            return new PortState(state, Mtu.MTU_4096, adapter.settings.activeMtu(), adapter.settings.udpPort());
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
    public EventChannel createEventChannel() {
        return driver.call(() -> {
            begin(VerbsCall.CREATE_EVENT_CHANNEL);
            return adopt(new EventChannelHandle(this));
        });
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
    public InjectedFault inject(FaultRule rule) {
        return driver.call(() -> {
            requireOpen();
            ActiveFault fault = faults.create((Rule) rule, faultRandom.split());
            FaultHandle handle = new FaultHandle(driver, fault, () -> warnings, self -> {
                ownFaults.remove(self);
                faults.forget(fault);
            });
            ownFaults.add(handle);
            fault.inject();
            return handle;
        });
    }

    @Override
    public void addListener(TraceListener listener) {
        driver.run(() -> listen(listener));
    }

    @Override
    public void removeListener(TraceListener listener) {
        driver.run(() -> {
            TraceListener guarded = guardedListeners.remove(listener);
            if (guarded != null) {
                adapter.tracer.remove(guarded);
            }
        });
    }

    @Override
    public Closeable capture(Path file) throws IOException {
        driver.run(this::requireOpen);
        CaptureFile capture = new CaptureFile(file, driver.epochNanos(), adapter::sent, warnings);
        driver.run(() -> {
            captures.add(capture);
            adapter.tracer.add(capture);
        });
        return () -> driver.run(() -> stopCapture(capture));
    }

    @Override
    public void close() {
        driver.run(() -> {
            if (!objects.isEmpty() && !faults.isRemoved()) {
                warnings.reportLater(Warning.Kind.NEVER_CLOSED, Leaks.describe(objects));
            }
            destroy();
        });
    }

    @Override
    public String toString() {
        return name();
    }

    /** What every call begins with. Polling goes on after a removal, so that flushed work can be collected. */
    void begin(VerbsCall call) {
        requireOpen();
        if (faults.isRemoved() && call != VerbsCall.POLL_CQ) {
            throw new VerbsException(Errno.ENODEV, name() + " has been removed");
        }
        faults.onCall(call);
    }

    <T extends Handle> T adopt(T object) {
        object.origin = payloads != null ? Leaks.caller() : "";
        objects.add(object);
        return object;
    }

    void forget(Handle object) {
        objects.remove(object);
    }

    /** The open handle behind an object that the caller passed in. */
    <T extends Handle> T own(Object object, Class<T> type, String what) {
        if (!type.isInstance(object) || type.cast(object).device != this) {
            throw new VerbsException(Errno.EINVAL, what + " does not belong to " + name());
        }
        T handle = type.cast(object);
        handle.requireOpen();
        return handle;
    }

    void addAddress(IpAddress address) {
        if (!adapter.addresses.contains(address)) {
            port.addAddress(address);
            adapter.addresses.add(address);
        }
    }

    void listen(TraceListener listener) {
        TraceListener guarded = event -> driver.guard(() -> listener.onEvent(event));
        if (guardedListeners.putIfAbsent(Objects.requireNonNull(listener), guarded) == null) {
            adapter.tracer.add(guarded);
        }
    }

    void destroy() {
        if (closed) {
            return;
        }
        closed = true;
        // Newest first, so that nothing outlives what it depends on.
        new ArrayDeque<>(objects).descendingIterator().forEachRemaining(Handle::destroy);
        connections.stop();
        port.detach();
        List.copyOf(captures).forEach(this::stopCapture);
        List.copyOf(ownFaults).forEach(FaultHandle::heal);
        openDevices.forget(this);
        driver.signal();
    }

    private CompletionQueue newCompletionQueue(int capacity, @Nullable CompletionChannelHandle channel) {
        begin(VerbsCall.CREATE_CQ);
        CompletionQueueHandle.checkCapacity(adapter.limits, capacity);
        adapter.limits.requireRoom("completion queues", completionQueues, Limit.MAX_CQ);
        return adopt(new CompletionQueueHandle(this, capacity, channel));
    }

    private void stopCapture(CaptureFile capture) {
        captures.remove(capture);
        adapter.tracer.remove(capture);
        capture.close();
    }

    private void onDeviceEvent(AsyncEvent.Type type, String explanation) {
        events.raise(type, null, explanation);
        if (type == AsyncEvent.Type.DEVICE_FATAL) {
            connections.stop();
            for (Handle object : objects) {
                if (object instanceof CmIdHandle id) {
                    id.onDeviceRemoved(explanation);
                }
            }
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

    private void requireOpen() {
        if (closed) {
            throw new VerbsException(Errno.EBADF, name() + " is closed");
        }
    }
}
