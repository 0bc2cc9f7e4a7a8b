package io.jrxe.engine.udp;

import io.netty.channel.AbstractEventLoop;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelPromise;
import io.netty.channel.DefaultSelectStrategyFactory;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoEvent;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.util.concurrent.Future;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Lets whichever thread holds the fabric's lock drive a Netty channel. Netty's own loops belong to one thread for life,
 * and handing each packet to that thread costs five times the latency.
 *
 * <p>The loop has one channel, which only reads. So it does not ask epoll what is ready, but has the channel try. That saves a
 * system call for each read, and the peer's kernel the work of telling epoll.
 *
 * <p>Netty does not promise that this works. {@code EpollSocketTest} fails if an upgrade breaks it.
 */
final class LockedEventLoop extends AbstractEventLoop implements IoEventLoop {

    private final IoHandler handler =
            EpollIoHandler.newFactory(4, DefaultSelectStrategyFactory.INSTANCE).newHandler(this);
    private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
    private @Nullable Direct channel;
    private boolean closed;

    LockedEventLoop() {
        handler.initialize();
    }

    /** Reads what has come. */
    void poll() {
        if (channel != null && channel.isValid()) {
            channel.handle.handle(channel, channel);
        }
        runTasks();
    }

    void runTasks() {
        while (!tasks.isEmpty()) {
            tasks.removeFirst().run();
        }
    }

    /** Ends the loop, and closes a channel that it may or may not have taken on. */
    void abandon(Channel unfinished) {
        unfinished.unsafe().closeForcibly();
        shutdown();
    }

    /** Only the holder of the lock ever gets here. */
    @Override
    public boolean inEventLoop(Thread thread) {
        return true;
    }

    @Override
    public void execute(Runnable task) {
        tasks.addLast(task);
    }

    @Override
    public Future<IoRegistration> register(IoHandle handle) {
        try {
            channel = new Direct(handle, handler.register(handle));
            return newSucceededFuture(channel);
        } catch (Exception e) {
            return newFailedFuture(e);
        }
    }

    @Override
    @SuppressWarnings("deprecation") // every event loop must still implement it
    public ChannelFuture register(Channel channel) {
        return register(new DefaultChannelPromise(channel, this));
    }

    @Override
    @SuppressWarnings("deprecation")
    public ChannelFuture register(ChannelPromise promise) {
        return register(promise.channel(), promise);
    }

    @Override
    @SuppressWarnings("deprecation")
    public ChannelFuture register(Channel channel, ChannelPromise promise) {
        channel.unsafe().register(this, promise);
        return promise;
    }

    @Override
    public boolean isCompatible(Class<? extends IoHandle> handleType) {
        return handler.isCompatible(handleType);
    }

    @Override
    public boolean isIoType(Class<? extends IoHandler> handlerType) {
        return handlerType.isInstance(handler);
    }

    @Override
    public IoEventLoop next() {
        return this;
    }

    @Override
    @SuppressWarnings("deprecation")
    public void shutdown() {
        if (!closed) {
            closed = true;
            handler.prepareToDestroy();
            runTasks();
            handler.destroy();
        }
    }

    @Override
    public Future<?> shutdownGracefully(long quietPeriod, long timeout, TimeUnit unit) {
        shutdown();
        return terminationFuture();
    }

    @Override
    public Future<?> terminationFuture() {
        return closed ? newSucceededFuture(this) : newPromise();
    }

    @Override
    public boolean isShuttingDown() {
        return closed;
    }

    @Override
    public boolean isShutdown() {
        return closed;
    }

    @Override
    public boolean isTerminated() {
        return closed;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
        return closed;
    }

    /** A registration that never reaches epoll, and the event that the socket may be readable. */
    private static final class Direct implements IoRegistration, EpollIoEvent {
        final IoHandle handle;
        private final IoRegistration registration;

        Direct(IoHandle handle, IoRegistration registration) {
            this.handle = handle;
            this.registration = registration;
        }

        @Override
        public long submit(IoOps ops) {
            return 0;
        }

        @Override
        public EpollIoOps ops() {
            return EpollIoOps.EPOLLIN;
        }

        @Override
        @SuppressWarnings("TypeParameterUnusedInFormals") // Netty's signature
        public <T> T attachment() {
            return registration.attachment();
        }

        @Override
        public boolean isValid() {
            return registration.isValid();
        }

        @Override
        public boolean cancel() {
            return registration.cancel();
        }
    }
}
