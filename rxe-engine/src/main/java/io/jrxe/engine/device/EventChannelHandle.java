package io.jrxe.engine.device;

import io.jrxe.engine.fault.VerbsCall;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.EventChannel;
import io.jrxe.verbs.cm.PortSpace;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** An id has only a few events in its life, so the number of ids bounds the queue. */
final class EventChannelHandle extends Handle implements EventChannel {
    private final ArrayDeque<CmEventEntry> unread = new ArrayDeque<>();

    EventChannelHandle(DeviceHandle device) {
        super(device);
    }

    @Override
    public CmId createId(PortSpace space) {
        return driver.call(() -> {
            begin(VerbsCall.CREATE_ID);
            return device.adopt(new CmIdHandle(this, Objects.requireNonNull(space, "space")));
        });
    }

    @Override
    public Optional<CmEvent> getEvent(Duration timeout) {
        driver.enter();
        try {
            return driver.await(this::hasEvent, timeout) ? Optional.of(unread.removeFirst()) : Optional.empty();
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
        unread.addLast(event);
        driver.signal();
    }

    /** Removes an id's unread events, and those of the requests that it has taken as a listener. */
    List<CmEventEntry> withdraw(CmIdHandle id) {
        Set<CmIdHandle> subjects = unread.stream()
                .filter(event -> event.listener() == id)
                .map(CmEventEntry::subject)
                .collect(Collectors.toSet());
        Predicate<CmEventEntry> concerned = event -> event.subject() == id || subjects.contains(event.subject());
        List<CmEventEntry> taken = unread.stream().filter(concerned).toList();
        unread.removeIf(concerned);
        return taken;
    }

    @Override
    String usersName() {
        return "ids";
    }

    @Override
    void release() {}

    private boolean hasEvent() {
        requireOpen();
        return !unread.isEmpty();
    }
}
