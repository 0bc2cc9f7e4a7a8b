package io.jrxe.examples;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;

/** Connects two QPs and sends a message. */
public final class Hello {
    private Hello() {}

    public static void main(String[] args) {
        try (InProcessFabric fabric = InProcessFabric.virtualTime()) {
            Device a = fabric.openDevice(), b = fabric.openDevice();
            CompletionQueue sent = a.createCq(32), received = b.createCq(32);
            QueuePair sender = a.allocPd().createQp(QpInit.rc(sent));
            QueuePair receiver = b.allocPd().createQp(QpInit.rc(received));
            sender.connect(receiver.endpoint());
            receiver.connect(sender.endpoint());
            ByteBuffer inbox = ByteBuffer.allocate(5);
            receiver.postRecv(
                    RecvWr.of(1, receiver.pd().regMr(inbox, Access.LOCAL_WRITE).sge()));
            sender.postSend(SendWr.sendInline(2, StandardCharsets.UTF_8.encode("hello")));
            received.await(Duration.ofSeconds(1)).orThrow();
            System.out.println(StandardCharsets.UTF_8.decode(inbox));
        }
    }
}
