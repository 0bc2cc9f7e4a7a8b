package io.jrxe.examples;

import io.jrxe.engine.UdpFabric;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionChannel;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WorkCompletion;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;

/** Sends RoCEv2 packets between two sockets on loopback. The receiver sleeps on a completion channel. */
public final class OverUdp {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private OverUdp() {}

    public static void main(String[] args) {
        // Port 0 picks a free one, which suits jrxe. Linux and hardware need port 4791.
        InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (UdpFabric here = UdpFabric.bind(address);
                UdpFabric there = UdpFabric.bind(address)) {
            CompletionQueue sent = here.device().createCq(32);
            CompletionChannel channel = there.device().createCompletionChannel();
            CompletionQueue received = there.device().createCq(32, channel);
            QueuePair sender = here.device().allocPd().createQp(QpInit.rc(sent));
            QueuePair receiver = there.device().allocPd().createQp(QpInit.rc(received));
            sender.connect(receiver.endpoint());
            receiver.connect(sender.endpoint());

            ByteBuffer inbox = ByteBuffer.allocateDirect(64);
            MemoryRegion region = receiver.pd().regMr(inbox, Access.LOCAL_WRITE);
            receiver.postRecv(RecvWr.of(1, region.sge()));
            sender.postSend(SendWr.sendInline(2, StandardCharsets.UTF_8.encode("hello over UDP"))
                    .signaled());

            WorkCompletion message = sleepUntilNext(received, channel).orThrow();
            sent.await(PATIENCE).orThrow();
            System.out.println(StandardCharsets.UTF_8.decode(inbox.slice(0, (int) message.byteLength())));
        }
    }

    /** Asks for an event before it polls, since a completion that is already there raises none. */
    private static WorkCompletion sleepUntilNext(CompletionQueue cq, CompletionChannel channel) {
        while (true) {
            cq.requestNotify(false);
            Optional<WorkCompletion> completion = cq.poll();
            if (completion.isPresent()) {
                return completion.get();
            }
            if (channel.getCqEvent(PATIENCE).isEmpty()) {
                throw new IllegalStateException("nothing came within " + PATIENCE.toSeconds() + " s");
            }
        }
    }
}
