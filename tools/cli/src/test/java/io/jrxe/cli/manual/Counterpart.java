package io.jrxe.cli.manual;

import io.jrxe.cli.support.Syntax;
import io.jrxe.engine.UdpFabric;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpEndpoint;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WorkCompletion;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;

/** The other end of serve or request: a device on a free port, with QP 17 and one region. */
final class Counterpart implements AutoCloseable {
    final UdpFabric fabric = UdpFabric.bind(Syntax.deviceAddress("127.0.0.1:0"));
    final ByteBuffer memory = ByteBuffer.allocate(8192).order(ByteOrder.LITTLE_ENDIAN);
    final ProtectionDomain pd = fabric.device().allocPd();
    final MemoryRegion region = pd.regMr(memory, Access.all());
    final CompletionQueue cq = fabric.device().createCq(32);
    final QueuePair qp = pd.createQp(QpInit.rc(cq).signalAll());

    String flags() {
        return " --bind 127.0.0.1:0 --peer 127.0.0.1 --peer-port "
                + fabric.localAddress().getPort() + " ";
    }

    void connect(int udpPort, int qpNumber, int psn) {
        qp.connect(
                new QpEndpoint(qp.endpoint().address().udpPort(udpPort), qpNumber, 0, Mtu.MTU_1024),
                QpChange.settings().sqPsn(psn).timeout(18));
    }

    WorkCompletion complete(SendWr request) {
        qp.postSend(request);
        return cq.await(Duration.ofSeconds(60));
    }

    @Override
    public void close() {
        fabric.close();
    }
}
