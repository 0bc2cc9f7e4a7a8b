package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.engine.kit.Refusals.assertRefused;
import static io.jrxe.verbs.QpChange.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.Profile;
import io.jrxe.engine.Warning;
import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.engine.kit.Setup;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.Opcode;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Chosen addresses, resizing and draining completion queues, congestion notices, and the limits of the newer objects. */
class MiddlewareVerbsTest {
    private final Pair pair = Pair.connected();
    private final End a = pair.a;
    private final End b = pair.b;

    @ParameterizedTest
    @ValueSource(longs = {0, 0x1234_5677, Long.MAX_VALUE - 20, -64})
    void regionAnswersToItsChosenAddressAndNoOther(long address) {
        MemoryRegion region = b.pd.regMrIova(b.memory.slice(0, 64), address, Access.all());
        RemoteAddress start = new RemoteAddress(address, region.rkey());

        pair.run(
                SendWr.write(1, start.plus(8), a.region.sge(0, 56)).signaled(),
                SendWr.write(2, start.plus(-1), a.region.sge(0, 8)));

        assertThat(a.outcomes()).containsExactly("1 SUCCESS", "2 REM_ACCESS_ERR");
        assertThat(b.bytes(8, 56)).isEqualTo(a.bytes(0, 56));
    }

    @Test
    void zeroBasedRegionStartsAtZeroForLocalWorkToo() {
        MemoryRegion region = a.pd.regMr(a.memory.slice(100, 64), Access.ZERO_BASED);

        pair.run(SendWr.write(1, b.region.remote(), new Sge(4, 60, region.lkey())));

        assertThat(b.bytes(0, 60)).isEqualTo(a.bytes(104, 60));
        assertRefused(() -> a.pd.regMrIova(a.memory, 8, Access.ZERO_BASED), Errno.EINVAL, "cannot start at 0x8");
        assertRefused(() -> a.pd.regMrIova(ByteBuffer.allocate(65), -64), Errno.EINVAL, "past the last address");
    }

    @Test
    void resizedCompletionQueueKeepsItsEntriesInOrder() {
        Pair small = Pair.connected(Setup.STRICT.cqCapacity(3));
        End end = small.a;
        small.run(end.write(1, 8), end.write(2, 8));
        assertThat(end.outcomes()).hasSize(2);
        small.run(end.write(3, 8), end.write(4, 8));

        assertRefused(() -> end.cq.resize(1), Errno.EINVAL, "2 completions");
        assertRefused(() -> end.cq.resize(0), Errno.EINVAL, "cqe 0");
        assertRefused(() -> end.cq.resize(Integer.MAX_VALUE), Errno.EINVAL, "max_cqe");
        end.cq.resize(4);
        small.run(end.write(5, 8), end.write(6, 8));

        assertThat(end.outcomes()).containsExactly("3 SUCCESS", "4 SUCCESS", "5 SUCCESS", "6 SUCCESS");
    }

    @Test
    void shrinkingACompletionQueueBelowItsWorkQueuesDrawsAWarning() {
        a.cq.resize(1024);
        assertThat(a.warnings).isEmpty();

        a.cq.resize(1023);

        assertThat(a.warnings).extracting(Warning::kind).containsExactly(Warning.Kind.CQ_TOO_SMALL);
    }

    @Test
    void drainTakesOneQueuesCompletionsAndLeavesTheOthers() {
        QueuePair other = a.pd.createQp(QpInit.rc(a.cq));
        other.modify(QpChange.init());
        other.postRecv(RecvWr.of(30));
        other.modify(QpChange.to(QpState.ERR));
        a.postReceives(20, 2, 8);
        pair.run(a.write(1, 8));
        a.post(SendWr.send(2));

        assertThat(a.qp.drainSendQueue())
                .extracting(WorkCompletion::wrId, WorkCompletion::status)
                .containsExactly(tuple(1L, WcStatus.SUCCESS), tuple(2L, WcStatus.WR_FLUSH_ERR));
        assertThat(a.qp.state()).isEqualTo(QpState.ERR);
        assertThat(a.qp.drainReceiveQueue()).extracting(WorkCompletion::wrId).containsExactly(20L, 21L);
        assertThat(a.cq.poll().map(WorkCompletion::wrId)).contains(30L);
        assertThat(a.cq.poll()).isEmpty();
    }

    @Test
    void drainingAnUnusedQpLeavesItInReset() {
        QueuePair unused = a.pd.createQp(QpInit.rc(a.cq));

        assertThat(unused.drainReceiveQueue()).isEmpty();
        assertThat(unused.state()).isEqualTo(QpState.RESET);
    }

    @ParameterizedTest
    @EnumSource(names = {"STRICT", "LINUX"})
    void congestionNoticeIsCountedAndChangesNothing(Profile profile) {
        RawPeer peer = RawPeer.connected(Setup.STRICT.profile(profile), settings());

        assertThat(peer.send(packet(Opcode.CNP, 0), peer.write(0, 8))).containsExactly("ACK 0");

        assertThat(peer.end.counter(Counter.RP_CNP_HANDLED)).isEqualTo(1);
        assertThat(peer.end.drops()).isEmpty();
    }

    @Test
    void objectsAreLimitedAndClosingOneMakesRoom() throws Exception {
        Map<Limit, Function<ProtectionDomain, AutoCloseable>> makers = Map.of(
                Limit.MAX_MW, pd -> pd.allocMw(MemoryWindow.Type.TYPE_1),
                Limit.MAX_AH, pd -> pd.createAh(RawPeer.addressVector()),
                Limit.MAX_SRQ, pd -> pd.createSrq(1, 1));
        for (Map.Entry<Limit, Function<ProtectionDomain, AutoCloseable>> maker : makers.entrySet()) {
            ProtectionDomain pd = limited(maker.getKey());
            AutoCloseable only = maker.getValue().apply(pd);

            assertRefused(
                    () -> assertThat(maker.getValue().apply(pd)).isNull(),
                    Errno.ENOMEM,
                    maker.getKey().toString());
            assertRefused(pd::close, Errno.EBUSY, "1 still open");

            only.close();
            maker.getValue().apply(pd).close();
            pd.close();
        }
    }

    @Test
    void sharedQueuesAndGroupsAreLimited() {
        assertRefused(() -> limited(Limit.MAX_SRQ_WR).createSrq(2, 1), Errno.EINVAL, "max_srq_wr");
        assertRefused(() -> limited(Limit.MAX_SRQ_WR).createSrq(1, 1).resize(2), Errno.EINVAL, "max_srq_wr");
        assertRefused(() -> limited(Limit.MAX_SRQ_SGE).createSrq(1, 2), Errno.EINVAL, "max_srq_sge");

        ProtectionDomain pd = limited(Limit.MAX_MCAST_GRP);
        QueuePair qp = pd.createQp(QpInit.ud(pd.device().createCq(32)));
        Gid first = new Gid(0, 0xFFFF_E000_0101L);
        Gid second = new Gid(0, 0xFFFF_E000_0102L);
        qp.attachMulticast(first);
        assertRefused(() -> qp.attachMulticast(second), Errno.ENOMEM, "max_mcast_grp");
        qp.detachMulticast(first);
        qp.attachMulticast(second);
    }

    private ProtectionDomain limited(Limit limit) {
        return pair.fabric.openDevice(DeviceOptions.defaults().limit(limit, 1)).allocPd();
    }
}
