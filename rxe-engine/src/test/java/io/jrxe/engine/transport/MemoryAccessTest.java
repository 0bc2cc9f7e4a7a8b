package io.jrxe.engine.transport;

import static io.jrxe.wire.Opcode.RC_RDMA_READ_RESPONSE_MIDDLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.core.transport.QueuePairContext;
import io.jrxe.engine.core.transport.config.TransportProfile;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Memory may buffer its accesses and may fail, as when it belongs to another process. */
class MemoryAccessTest {
    @ParameterizedTest
    @CsvSource({
        "send,   flush read read,         write write flush",
        "write,  flush read read,         write write flush",
        "read,   write write flush,       flush read read",
        "atomic, write flush,             flush read write flush"
    })
    void memoryIsFlushedBeforeReadingAndAfterWritingAndAnyFailureFailsTheRequest(
            String operation, String atA, String atB) {
        Cores healthy = run(operation, -1, -1);
        assertThat(String.join(" ", healthy.a.accesses)).isEqualTo(atA);
        assertThat(String.join(" ", healthy.b.accesses)).isEqualTo(atB);
        assertThat(healthy.a.outcomes).containsExactly("1 SUCCESS");

        for (int access = 0; access < healthy.a.accesses.size(); access++) {
            assertThat(run(operation, access, -1).a.outcomes).containsExactly("1 LOC_PROT_ERR");
        }
        for (int access = 0; access < healthy.b.accesses.size(); access++) {
            Cores failed = run(operation, -1, access);
            boolean send = operation.equals("send");
            assertThat(failed.a.outcomes).containsExactly("1 REM_OP_ERR");
            assertThat(failed.b.outcomes).containsExactly(send ? "9 LOC_PROT_ERR" : "9 WR_FLUSH_ERR");
            assertThat(failed.b.events).isEqualTo(send ? List.of() : List.of(AsyncEvent.Type.QP_FATAL));
        }
    }

    @Test
    void aReplayFlushesFirstAndSendsNothingIfThatFails() {
        Cores cores = new Cores(40, TransportProfile.STRICT);
        cores.lose = packet -> packet.view().opcode() == RC_RDMA_READ_RESPONSE_MIDDLE;
        cores.b.failingAccess = 4;
        cores.post(cores.connect(14), cores.read(1, 3));

        cores.run(Duration.ofMillis(1));

        assertThat(cores.b.accesses).containsExactly("flush", "read", "read", "read", "flush");
        assertThat(cores.b.adapter.counters.get(Counter.SENT_PKTS)).isEqualTo(3);
    }

    private static Cores run(String operation, int failingAtA, int failingAtB) {
        Cores cores = new Cores(40, TransportProfile.STRICT);
        QueuePairContext qp = cores.connect(14);
        cores.a.failingAccess = failingAtA;
        cores.b.failingAccess = failingAtB;
        cores.b.receives.post(RecvWr.of(9, cores.b.sge(2048)));
        cores.post(
                qp,
                switch (operation) {
                    case "send" -> SendWr.send(1, cores.a.sge(2048));
                    case "write" -> cores.write(1, 2);
                    case "read" -> cores.read(1, 2);
                    default -> SendWr.fetchAdd(1, cores.b.remote(), 1, cores.a.sge(8));
                });
        cores.run(Duration.ofMillis(1));
        return cores;
    }
}
