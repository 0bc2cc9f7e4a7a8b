package io.jrxe.engine.device.verbs;

import io.jrxe.engine.core.Counters;
import io.jrxe.engine.provider.EventQueue;
import io.jrxe.engine.runtime.Driver;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SharedReceiveQueue;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A device's unread asynchronous events. */
public final class AsyncEventQueue {
    private static final int CAPACITY = 65_536;

    private record Event(Type type, @Nullable Handle subject, String explanation) implements AsyncEvent {
        @Override
        public Optional<QueuePair> qp() {
            return subject instanceof QueuePair qp ? Optional.of(qp) : Optional.empty();
        }

        @Override
        public Optional<CompletionQueue> cq() {
            return subject instanceof CompletionQueue cq ? Optional.of(cq) : Optional.empty();
        }

        @Override
        public Optional<SharedReceiveQueue> srq() {
            return subject instanceof SharedReceiveQueue srq ? Optional.of(srq) : Optional.empty();
        }

        @Override
        public String toString() {
            return type + ": " + explanation;
        }
    }

    private final EventQueue<Event> events = new EventQueue<>();
    private final Driver driver;
    private final Counters counters;

    public Runnable onEvent = () -> {};

    AsyncEventQueue(Driver driver, Counters counters) {
        this.driver = driver;
        this.counters = counters;
    }

    void raise(AsyncEvent.Type type, @Nullable Handle subject, String explanation) {
        if (events.size() == CAPACITY) {
            counters.increment(Counter.ASYNC_EVENTS_LOST);
        } else {
            events.add(subject, new Event(type, subject, explanation));
            driver.signal();
            onEvent.run();
        }
    }

    public boolean isEmpty() {
        return events.isEmpty();
    }

    AsyncEvent remove() {
        return events.removeOldest();
    }

    void withdraw(Handle subject) {
        events.withdraw(subject);
    }
}
