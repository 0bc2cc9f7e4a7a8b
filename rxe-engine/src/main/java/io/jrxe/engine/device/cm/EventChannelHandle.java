package io.jrxe.engine.device.cm;

import io.jrxe.engine.device.verbs.DeviceContext;
import io.jrxe.engine.device.verbs.Handle;
import io.jrxe.engine.fault.VerbsCall;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.EventChannel;
import io.jrxe.verbs.cm.PortSpace;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** An id has only a few events in its life, so the number of ids bounds the queue. */
public final class EventChannelHandle extends Handle implements EventChannel {
    final CmContext cm;

    private final NavigableMap<Long, CmEventEntry> unread = new TreeMap<>();

    /** The numbers of the unread events that name an id, so that closing one id does not search through all. */
    private final Map<CmIdHandle, Set<Long>> numbersById = new HashMap<>();

    private long nextNumber;

    public EventChannelHandle(DeviceContext device, CmContext cm) {
        super(device);
        this.cm = cm;
    }

    @Override
    public CmId createId(PortSpace space, QpType type) {
        return driver.call(() -> {
            begin(VerbsCall.CREATE_ID);
            return device.adopt(
                    new CmIdHandle(this, Objects.requireNonNull(space, "space"), Objects.requireNonNull(type, "type")));
        });
    }

    @Override
    public Optional<CmEvent> getEvent(Duration timeout) {
        driver.enter();
        try {
            if (!await(() -> !unread.isEmpty(), timeout)) {
                return Optional.empty();
            }
            CmEventEntry event = remove(unread.firstKey());
            event.subject().leaveBacklog();
            return Optional.of(event);
        } finally {
            driver.leave();
        }
    }

    @Override
    public boolean awaitEvent(Set<CmEvent.Type> types, Duration timeout) {
        driver.enter();
        try {
            return await(() -> unread.values().stream().anyMatch(event -> types.contains(event.type())), timeout);
        } finally {
            driver.leave();
        }
    }

    @Override
    public void close() {
        close(VerbsCall.DESTROY_EVENT_CHANNEL);
    }

    @Override
    public String toString() {
        return "an event channel";
    }

    void add(CmEventEntry event) {
        long number = nextNumber++;
        unread.put(number, event);
        idsIn(event)
                .forEach(id ->
                        numbersById.computeIfAbsent(id, key -> new HashSet<>()).add(number));
        driver.signal();
    }

    /** Removes an id's unread events, and those of the requests that it has taken as a listener. */
    List<CmEventEntry> withdraw(CmIdHandle id) {
        Set<Long> numbers = new TreeSet<>(numbersOf(id));
        numbersOf(id).stream()
                .map(number -> Objects.requireNonNull(unread.get(number)))
                .filter(event -> event.listener() == id)
                .forEach(request -> numbers.addAll(numbersOf(request.subject())));
        return numbers.stream().map(this::remove).toList();
    }

    @Override
    protected String usersName() {
        return "ids";
    }

    @Override
    protected void release() {}

    private boolean await(BooleanSupplier condition, Duration timeout) {
        return driver.await(
                () -> {
                    requireOpen();
                    return condition.getAsBoolean();
                },
                timeout);
    }

    private Set<Long> numbersOf(CmIdHandle id) {
        return numbersById.getOrDefault(id, Set.of());
    }

    private CmEventEntry remove(Long number) {
        CmEventEntry event = Objects.requireNonNull(unread.remove(number));
        idsIn(event).forEach(id -> {
            numbersOf(id).remove(number);
            numbersById.remove(id, Set.of());
        });
        return event;
    }

    private static Stream<CmIdHandle> idsIn(CmEventEntry event) {
        return Stream.concat(Stream.of(event.subject()), Stream.ofNullable(event.listener()));
    }
}
