package io.jrxe.engine.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WorkCompletion;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What must hold on every fabric. */
class EveryFabricTest {
    @ParameterizedTest
    @EnumSource
    void carriesEveryOperation(Ends.Kind kind) {
        int size = 300_001;
        try (Ends ends = new Ends(kind, 4 * size).connect(Ends.PATIENT)) {
            Ends.End a = ends.a;
            Ends.End b = ends.b;
            b.bytes.putLong(3 * size + 5, 100);
            b.qp.postRecv(RecvWr.of(9, b.region.sge(0, size)));
            a.qp.postSend(List.of(
                    SendWr.send(1, a.region.sge(0, size)).withImmediate(7),
                    SendWr.write(2, b.region.remote().plus(size), a.region.sge(size, size)),
                    SendWr.read(3, b.region.remote(), a.region.sge(2L * size, size)),
                    SendWr.fetchAdd(4, b.region.remote().plus(3L * size + 5), 5, a.region.sge(3L * size, 8))));

            assertThat(Stream.generate(a::next).limit(4).map(WorkCompletion::wrId))
                    .containsExactly(1L, 2L, 3L, 4L);
            assertThat(b.next())
                    .extracting(WorkCompletion::byteLength, WorkCompletion::immediate)
                    .containsExactly((long) size, 7);
            assertThat(b.bytes.slice(0, 2 * size)).isEqualTo(a.bytes.slice(0, 2 * size));
            assertThat(a.bytes.slice(2 * size, size)).isEqualTo(a.bytes.slice(0, size));
            assertThat(a.bytes.getLong(3 * size)).isEqualTo(100);
            assertThat(b.bytes.getLong(3 * size + 5)).isEqualTo(105);
            assertThat(a.device.counter(Counter.RETRANSMITTED_PKTS)).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void recoversFromEveryPacketFault(Ends.Kind kind) {
        int size = 40_000;
        try (Ends ends = new Ends(kind, 40 * size)
                .connect(QpChange.settings().timeout(15).pathMtu(Mtu.MTU_1024))) {
            for (String action : List.of("drop", "duplicate", "reorder", "corrupt", "delay by=200us")) {
                ends.a.device.inject(action + " rate=1% count=5");
                ends.b.device.inject(action + " rate=1% count=5");
            }
            ends.a.device.inject("drop dir=in nth=30");
            for (int round = 0; round < 5; round++) {
                for (int i = 0; i < 20; i++) {
                    RemoteAddress remote = ends.b.region.remote().plus((long) i * size);
                    ends.a.qp.postSend(SendWr.write(i, remote, ends.a.region.sge((long) i * size, size)));
                    ends.a.qp.postSend(SendWr.read(i, remote, ends.a.region.sge((20L + i) * size, size)));
                }
                assertThat(Stream.generate(ends.a::next).limit(40).toList()).hasSize(40);
            }
            assertThat(ends.a.bytes.slice(20 * size, 20 * size)).isEqualTo(ends.a.bytes.slice(0, 20 * size));
            assertThat(ends.b.device.counter(Counter.DROP_BAD_ICRC)).isPositive();
        }
    }

    @ParameterizedTest
    @EnumSource
    void acknowledgesTheLastMessageThoughTheReceiverClosesAtOnce(Ends.Kind kind) {
        try (Ends ends = new Ends(kind, 64).connect(Ends.PATIENT.retryCount(0))) {
            ends.b.qp.postRecv(RecvWr.of(1, ends.b.region.sge()));
            ends.a.qp.postSend(SendWr.send(2, ends.a.region.sge()));
            ends.b.next();
            ends.b.qp.close();

            assertThat(ends.a.next().wrId()).isEqualTo(2);
        }
    }
}
