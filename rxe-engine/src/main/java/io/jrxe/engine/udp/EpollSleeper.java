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
import org.jspecify.annotations.Nullable;

/**
 * Waits for a socket to become readable, without reading it. It has an epoll instance of its own, so that the fabric's
 * thread can sleep here without the lock while callers use the socket. It watches only while it sleeps, since a
 * watched socket makes the kernel tell epoll of every packet, in the sender's time.
 */
final class EpollSleeper implements IoHandlerContext, ThreadAwareExecutor, EpollIoHandle {
    private final FileDescriptor socket;
    private final IoHandler handler;

    private volatile boolean woken;

    /** The thread that is inside the handler. Any other must wake it. */
    private volatile @Nullable Thread inside;

    private long timeoutNanos;
    private long sleeps;
    private @Nullable IoRegistration watch;
    private boolean socketForgotten;

    EpollSleeper(FileDescriptor socket) {
        this.socket = socket;
        this.handler = EpollIoHandler.newFactory().newHandler(this);
        handler.initialize();
    }

    void sleep(long nanos) {
        timeoutNanos = nanos;
        sleeps++;
        inside = Thread.currentThread();
        startWatching();
        handler.run(this);
        stopWatching();
        woken = false;
    }

    /** Must come before the socket closes, when its descriptor may pass to another file. */
    synchronized void forgetSocket() {
        socketForgotten = true;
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

    private synchronized void startWatching() {
        try {
            if (!socketForgotten) {
                watch = handler.register(this);
                watch.submit(EpollIoOps.EPOLLIN);
            }
        } catch (Exception e) {
            throw new IllegalStateException("cannot watch the socket", e);
        }
    }

    private synchronized void stopWatching() {
        if (watch != null) {
            watch.cancel();
            watch = null;
        }
    }
}
