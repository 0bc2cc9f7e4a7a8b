package io.jrxe.uverbs.verbs;

import io.jrxe.engine.provider.EventQueue;
import io.jrxe.uverbs.abi.ShimReply;
import io.jrxe.uverbs.abi.Struct;
import io.jrxe.uverbs.client.Client;
import io.jrxe.uverbs.client.EventSignal;
import io.jrxe.uverbs.client.OpenFile;
import io.jrxe.uverbs.client.RefusedCall;
import io.jrxe.verbs.Errno;
import org.jspecify.annotations.Nullable;

/** A context's {@code async_fd}. */
final class AsyncEventFile implements OpenFile {
    /** Many programs never read it. */
    private static final int CAPACITY = 65_536;

    private record Unread(int code, @Nullable NativeQueue subject) {}

    final EventSignal signal;

    private final EventQueue<Unread> events = new EventQueue<>();

    AsyncEventFile(Client client) {
        signal = new EventSignal(client);
        signal.follow(() -> !events.isEmpty());
    }

    void add(int code, @Nullable NativeQueue subject) {
        if (events.size() < CAPACITY) {
            events.add(subject, new Unread(code, subject));
            signal.raise();
        }
    }

    int unread() {
        return events.size();
    }

    void withdraw(NativeQueue subject) {
        events.withdraw(subject);
    }

    @Override
    public void read(long address, int room, ShimReply reply) {
        if (!signal.hasEvent() || room < 16) {
            throw RefusedCall.routine(signal.hasEvent() ? Errno.EINVAL : Errno.EAGAIN);
        }
        Unread event = events.removeOldest();
        long element = event.code == AsyncEventType.DEVICE_FATAL.code() ? 0 : 1; // the port's number
        if (event.subject != null) {
            element = event.subject.userHandle;
            event.subject.asyncEventsRead++;
        }
        reply.store(address, room, new Struct().u64(element).u32(event.code).zeros(4));
        reply.result(16);
    }

    @Override
    public void close() {
        signal.close();
    }
}
