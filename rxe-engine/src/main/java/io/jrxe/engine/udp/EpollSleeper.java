package io.jrxe.engine.udp;

import io.netty.channel.IoEvent;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.unix.FileDescriptor;
import io.netty.util.concurrent.ThreadAwareExecutor;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Waits for a socket to become readable, without reading it. It has an epoll instance of its own, so that the fabric's
 * thread can sleep here without the lock while callers use the socket.
 */
final class EpollSleeper implements IoHandlerContext, ThreadAwareExecutor, EpollIoHandle {
    private final FileDescriptor socket;
    private final IoHandler handler;
    private volatile boolean woken;

    /** The thread that is inside the handler. Any other must wake it. */
    private volatile @Nullable Thread inside = Thread.currentThread();

    private long timeoutNanos;
    private long sleeps;

    EpollSleeper(FileDescriptor socket) throws IOException {
        this.socket = socket;
        this.handler = EpollIoHandler.newFactory().newHandler(this);
        try {
            handler.initialize();
            handler.register(this).submit(EpollIoOps.EPOLLIN);
        } catch (Exception e) {
            handler.destroy();
            throw new IOException("cannot watch the socket", e);
        }
        inside = null;
    }

    void sleep(long nanos) {
        timeoutNanos = nanos;
        sleeps++;
        inside = Thread.currentThread();
        handler.run(this);
        woken = false;
    }

    void wakeUp() {
        woken = true;
        handler.wakeup();
    }

    void shutDown() {
        handler.destroy();
    }

    @Override
    public boolean canBlock() {
        return !woken;
    }

    @Override
    public long delayNanos(long currentTimeNanos) {
        return timeoutNanos;
    }

    /** Netty only compares this with the last one, to see whether its timer needs setting. */
    @Override
    public long deadlineNanos() {
        return sleeps;
    }

    @Override
    public boolean isExecutorThread(Thread thread) {
        return thread == inside;
    }

    @Override
    public void execute(Runnable task) {
        task.run();
    }

    @Override
    public FileDescriptor fd() {
        return socket;
    }

    @Override
    public void handle(IoRegistration registration, IoEvent event) {}

    /** The socket belongs to its channel. */
    @Override
    public void close() {}
}
