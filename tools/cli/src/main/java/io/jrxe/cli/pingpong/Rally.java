package io.jrxe.cli.pingpong;

import io.jrxe.cli.device.Completions;
import io.jrxe.cli.device.Payload;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WorkCompletion;
import java.nio.ByteBuffer;

/** The exchange itself. Each end sends when its last message is acknowledged and the other's has come. */
final class Rally {
    private final Transport transport;
    private final Completions completions;
    private final ByteBuffer outgoing;
    private final ByteBuffer incoming;
    private final SendWr send;
    private final RecvWr receive;

    /** Posts the receives. They share one buffer, since the peer never has two messages under way. */
    Rally(ProtectionDomain pd, Transport transport, Completions completions, int size, int receiveDepth) {
        this.transport = transport;
        this.completions = completions;
        this.outgoing = Payload.allocate(size);
        this.incoming = Payload.allocate(size);
        this.receive = RecvWr.of(1, pd.regMr(incoming, Access.LOCAL_WRITE).sge());
        this.send = SendWr.send(2, pd.regMr(outgoing).sge()).signaled();
        for (int i = 0; i < receiveDepth; i++) {
            transport.postReceive(receive);
        }
    }

    void play(int rounds, boolean client, boolean check) {
        Messages messages = check ? new Messages(incoming.limit(), !client) : null;
        int posted = 0;
        int acknowledged = 0;
        int received = 0;
        while (acknowledged < rounds || received < rounds) {
            boolean ourTurn = client ? received >= posted : received > posted;
            if (ourTurn && acknowledged == posted && posted < rounds) {
                Messages.fill(outgoing, posted++);
                transport.postSend(send);
            }
            WorkCompletion completion = completions.next();
            if (completion.wrId() == send.wrId()) {
                acknowledged++;
            } else {
                if (messages != null) {
                    messages.check(received, incoming.slice(0, (int) completion.byteLength()));
                }
                received++;
                transport.postReceive(receive);
            }
        }
    }
}
