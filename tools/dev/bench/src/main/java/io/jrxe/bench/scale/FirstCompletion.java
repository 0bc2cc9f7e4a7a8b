package io.jrxe.bench.scale;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import java.nio.ByteBuffer;
import java.time.Duration;

/** The README's program, up to its first completion. */
public final class FirstCompletion {
    private FirstCompletion() {}

    public static void main(String[] arguments) {
        InProcessFabric fabric = InProcessFabric.virtualTime();
        Device a = fabric.openDevice();
        Device b = fabric.openDevice();
        CompletionQueue received = b.createCq(32);
        QueuePair sender = a.allocPd().createQp(QpInit.rc(a.createCq(32)));
        QueuePair receiver = b.allocPd().createQp(QpInit.rc(received));
        sender.connect(receiver.endpoint());
        receiver.connect(sender.endpoint());
        ByteBuffer message = ByteBuffer.wrap(new byte[] {'h', 'e', 'l', 'l', 'o'});
        ByteBuffer inbox = ByteBuffer.allocate(message.capacity());
        receiver.postRecv(
                RecvWr.of(1, receiver.pd().regMr(inbox, Access.LOCAL_WRITE).sge()));
        sender.postSend(SendWr.sendInline(2, message));
        received.await(Duration.ofSeconds(1)).orThrow();
        if (!inbox.equals(message.rewind())) {
            throw new IllegalStateException("wrong data");
        }
    }
}
