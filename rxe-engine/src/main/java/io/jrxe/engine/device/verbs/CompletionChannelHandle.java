package io.jrxe.engine.device.verbs;

import io.jrxe.engine.fault.VerbsCall;
import io.jrxe.verbs.CompletionChannel;
import io.jrxe.verbs.CompletionQueue;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

public final class CompletionChannelHandle extends Handle implements CompletionChannel {
    /** The number of unread events by queue, oldest first. Counting them keeps this bounded. */
    private final Map<CompletionQueueHandle, Long> unread = new LinkedHashMap<>();

    public Runnable onEvent = () -> {};

    CompletionChannelHandle(DeviceContext device) {
        super(device);
    }

    @Override
    public Optional<CompletionQueue> getCqEvent(Duration timeout) {
        driver.enter();
        try {
            if (!driver.await(this::hasEvent, timeout)) {
                return Optional.empty();
            }
            CompletionQueueHandle queue = unread.keySet().iterator().next();
            long count = Objects.requireNonNull(unread.remove(queue));
            if (count > 1) {
                unread.put(queue, count - 1);
            }
            return Optional.of(queue);
        } finally {
            driver.leave();
        }
    }

    @Override
    public void close() {
        close(VerbsCall.DESTROY_COMP_CHANNEL);
    }

    @Override
    public String toString() {
        return "a completion channel";
    }

    void raise(CompletionQueueHandle queue) {
        unread.merge(queue, 1L, Long::sum);
        onEvent.run();
    }

    void withdraw(CompletionQueueHandle queue) {
        unread.remove(queue);
    }

    @Override
    protected String usersName() {
        return "completion queues";
    }

    @Override
    protected void release() {}

    public boolean hasEvent() {
        requireOpen();
        return !unread.isEmpty();
    }
}
