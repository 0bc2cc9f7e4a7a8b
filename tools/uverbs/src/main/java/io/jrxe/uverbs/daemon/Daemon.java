package io.jrxe.uverbs.daemon;

import io.jrxe.engine.provider.Provider;
import io.jrxe.uverbs.client.DeferredTasks;
import io.jrxe.uverbs.client.ProcessFiles;
import io.jrxe.uverbs.device.NativeDevice;
import io.jrxe.uverbs.device.Sysfs;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.epoll.EpollDomainSocketChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.unix.PeerCredentials;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Serves one device on a Unix socket, to this user alone. */
public final class Daemon implements AutoCloseable {
    /** How long after the last command or packet the thread keeps looking, which saves a wake-up for the next. */
    private static final long SPIN_NANOS = 20_000;

    private static final long REPEAT_NANOS = 2_000_000;
    private static final long LONGEST_SLEEP_NANOS = 1_000_000_000;
    private static final int POLLS_TO_CATCH_UP = 4;
    private static final int MOST_CONNECTIONS = 32_768;

    final Calls calls;
    final Runs runs;

    private final Provider provider;
    private final Thread thread = new Thread(this::serve, "jrxe-uverbs");
    private final ManualIoEventLoop loop = new ManualIoEventLoop(thread, EpollIoHandler.newFactory());
    private final DeferredTasks deferred = new DeferredTasks(loop::wakeup);
    private final Set<Channel> connections = new HashSet<>();
    private final int userId = Procfs.userId();
    private volatile boolean stopped;
    private boolean polling;
    private long lastWork;
    private long lastRepeat;

    /** Clients may connect once this returns. */
    public Daemon(NativeDevice device, Sysfs sysfs, Runs runs, Path socket) throws IOException {
        this.provider = device.provider;
        this.runs = runs;
        this.calls = new Calls(device, sysfs, deferred, runs, ProcessFiles.PROC);
        thread.setDaemon(true);
        thread.start();
        ChannelFuture bound = new ServerBootstrap()
                .group(loop)
                .channel(EpollServerDomainSocketChannel.class)
                .option(ChannelOption.SO_BACKLOG, 4096)
                .childHandler(new ChannelInitializer<EpollDomainSocketChannel>() {
                    @Override
                    protected void initChannel(EpollDomainSocketChannel channel) throws IOException {
                        admit(channel);
                    }
                })
                .bind(new DomainSocketAddress(socket.toString()))
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            close();
            throw new IOException(
                    "cannot listen on " + socket + ": " + bound.cause().getMessage(), bound.cause());
        }
    }

    /** Frees the objects of every process, as if all had exited. The device can then be closed. */
    public void releaseClients() {
        loop.submit(() -> exclusively(calls::closeAll)).syncUninterruptibly();
    }

    public boolean hasClients() {
        return calls.hasClients();
    }

    /** Closes every connection, after sending what is waiting. */
    @Override
    public void close() {
        stopped = true;
        loop.wakeup();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Runs a step under the fabric's lock, and then drives the packets that it causes. */
    void exclusively(Runnable step) {
        provider.exclusively(() -> {
            step.run();
            deferred.runPending();
        });
        polling = true;
        lastWork = System.nanoTime();
    }

    /** Lets the work of earlier doorbells get done, as hardware would have in the time between two calls. */
    void catchUp() {
        int polls = 0;
        while (polling && polls < POLLS_TO_CATCH_UP && provider.poll()) {
            polls++;
        }
    }

    void forget(Channel channel) {
        connections.remove(channel);
    }

    private void admit(EpollDomainSocketChannel channel) throws IOException {
        PeerCredentials peer = channel.peerCredentials();
        if (peer.uid() != userId || connections.size() == MOST_CONNECTIONS) {
            String why = peer.uid() != userId ? "it belongs to user " + peer.uid() : "there are too many connections";
            runs.note(Runs.EVERY_RUN, "refused process " + peer.pid() + ": " + why);
            Connection.ignore(channel.close());
        } else {
            connections.add(channel);
            channel.pipeline().addLast(new Connection(this, channel, peer.pid()));
        }
    }

    private void serve() {
        while (!stopped) {
            try {
                turn();
            } catch (RuntimeException | Error e) { // without this thread, every client would wait for ever
                polling = false;
                runs.note(Runs.EVERY_RUN, Calls.describeBug(e));
            }
        }
        loop.runNow();
        Connection.ignore(loop.shutdownGracefully(0, 0, TimeUnit.SECONDS));
        while (!loop.isTerminated()) {
            loop.runNow();
        }
    }

    private void turn() {
        if (polling || deferred.anyPending()) {
            loop.runNow();
        } else {
            loop.run(deferred.anyRepeating() ? REPEAT_NANOS : LONGEST_SLEEP_NANOS);
        }
        long now = System.nanoTime();
        if (polling && provider.poll()) {
            lastWork = System.nanoTime();
        } else if (polling && now - lastWork > SPIN_NANOS) {
            polling = false;
            provider.rest();
        }
        if (deferred.anyRepeating() && now - lastRepeat >= REPEAT_NANOS) {
            lastRepeat = now;
            provider.exclusively(deferred::runRepeating);
        }
        if (deferred.anyPending()) {
            provider.exclusively(deferred::runPending);
        }
    }
}
