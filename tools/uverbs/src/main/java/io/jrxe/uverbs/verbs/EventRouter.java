package io.jrxe.uverbs.verbs;

import io.jrxe.uverbs.abi.Codes;
import io.jrxe.uverbs.client.Client;
import io.jrxe.uverbs.client.DeferredTasks;
import io.jrxe.uverbs.device.NativeDevice;
import io.jrxe.verbs.AsyncEvent;
import java.time.Duration;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Hands the device's asynchronous events to the contexts that they concern. */
public final class EventRouter {
    private static final Set<AsyncEvent.Type> FAILURES = EnumSet.of(
            AsyncEvent.Type.CQ_ERR,
            AsyncEvent.Type.QP_FATAL,
            AsyncEvent.Type.QP_REQ_ERR,
            AsyncEvent.Type.QP_ACCESS_ERR,
            AsyncEvent.Type.PORT_ERR,
            AsyncEvent.Type.DEVICE_FATAL);

    /** Linux's rxe never raises these. Under its profile the user is told of a failure, but the program is not. */
    private static final Set<AsyncEvent.Type> UNKNOWN_TO_LINUX =
            EnumSet.of(AsyncEvent.Type.QP_REQ_ERR, AsyncEvent.Type.QP_ACCESS_ERR, AsyncEvent.Type.COMM_EST);

    final Set<VerbsContext> contexts = new LinkedHashSet<>();
    /** By the engine's object. */
    final IdentityHashMap<AutoCloseable, NativeQueue> queues = new IdentityHashMap<>();

    final Int2ObjectHashMap<NativeQp> qpsByNumber = new Int2ObjectHashMap<>();

    final NativeDevice device;
    private BooleanSupplier hasEvent = () -> false;

    public EventRouter(NativeDevice device, DeferredTasks deferred) {
        this.device = device;
        device.provider.exclusively(
                () -> hasEvent = device.provider.watchAsyncEvents(() -> deferred.add(this, this::routeAll)));
    }

    /** Of several processes that have opened one XRC target, this is the last. */
    public Optional<Client> ownerOf(int qpNumber) {
        return Optional.ofNullable(qpsByNumber.get(qpNumber)).map(qp -> qp.context.client);
    }

    private void routeAll() {
        while (hasEvent.getAsBoolean()) {
            device.verbs.getAsyncEvent(Duration.ZERO).ifPresent(this::route);
        }
    }

    private void route(AsyncEvent event) {
        Optional<AutoCloseable> subject =
                Optional.<AutoCloseable>empty().or(event::qp).or(event::cq).or(event::srq);
        if (subject.isEmpty()) {
            contexts.forEach(context -> deliver(event, context, null));
        } else {
            subject.map(queues::get).ifPresent(queue -> deliver(event, queue.context, queue));
        }
    }

    private void deliver(AsyncEvent event, VerbsContext context, @Nullable NativeQueue queue) {
        if (FAILURES.contains(event.type()) && !context.client.isGone()) {
            context.client.note("event " + event.type() + (device.labNic.isPresent() ? " on " + device.name : "") + ": "
                    + event.explanation());
        }
        if (!(device.followsLinux && UNKNOWN_TO_LINUX.contains(event.type()))) {
            context.asyncEvents.add(Codes.of(event.type()), queue);
        }
    }
}
