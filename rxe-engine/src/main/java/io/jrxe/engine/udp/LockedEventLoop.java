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
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.util.concurrent.Future;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;

/**
 * Lets whichever thread holds the fabric's lock drive a Netty channel. Netty's own loops belong to one thread for life,
 * and handing each packet to that thread costs five times the latency.
 */
final class LockedEventLoop extends AbstractEventLoop implements IoEventLoop {
    private static final IoHandlerContext NEVER_BLOCK = new IoHandlerContext() {
        @Override
        public boolean canBlock() {
            return false;
        }

        @Override
        public long delayNanos(long currentTimeNanos) {
            return 0;
        }

        @Override
        public long deadlineNanos() {
            return -1;
        }
    };

    private final IoHandler handler =
            EpollIoHandler.newFactory(4, DefaultSelectStrategyFactory.INSTANCE).newHandler(this);
    private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
    private boolean closed;

    LockedEventLoop() {
        handler.initialize();
    }

    /** Handles what is ready now. */
    void poll() {
        handler.run(NEVER_BLOCK);
        runTasks();
    }

    void runTasks() {
        while (!tasks.isEmpty()) {
            tasks.removeFirst().run();
        }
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
            return newSucceededFuture(handler.register(handle));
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
}
