package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.RawPacket.ack;
import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.engine.kit.Refusals.assertRefused;
import static io.jrxe.verbs.QpChange.settings;
import static io.jrxe.wire.Opcode.RC_ATOMIC_ACKNOWLEDGE;
import static io.jrxe.wire.Opcode.RC_COMPARE_SWAP;
import static io.jrxe.wire.Opcode.RC_FETCH_ADD;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_REQUEST;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_RESPONSE_FIRST;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_RESPONSE_LAST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.Warning;
import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.RawPacket;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.engine.kit.Setup;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ResponderResources;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.WrOpcode;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Psn;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** IRD and ORD: the responder's ring goes by {@code max_dest_rd_atomic} alone, and the requester by {@code max_rd_atomic}. */
class DepthTest {
    private static final int[] DEPTHS = {1, 2, 3, 5, 16, 127, 128};

    @Test
    void theRequesterKeepsExactlyOrdOutstandingWhateverItsOwnIrd() {
        for (int ord : DEPTHS) {
            for (int ird : new int[] {0, 1, 128}) {
                RawPeer peer = RawPeer.connected(settings().maxRdAtomic(ord).maxDestRdAtomic(ird));
                IntStream.range(0, 130)
                        .forEach(i -> peer.end.post(i % 2 == 0 ? peer.end.fetchAdd(i, 1) : peer.end.read(i, 8)));

                assertThat(peer.after(RawPeer.STEP)).hasSize(ord);
                assertThat(peer.send(packet(RC_ATOMIC_ACKNOWLEDGE, 0))).hasSize(1);
            }
        }
    }

    @Test
    void aRequestBeyondOrdHoldsBackTheWholeQueueUntilAResponseIsComplete() {
        RawPeer peer = RawPeer.connected(settings().maxRdAtomic(1));
        End end = peer.end;

        assertThat(peer.post(end.write(1, 8), end.read(2, 2048), end.write(3, 8), end.read(4, 8), end.write(5, 8)))
                .containsExactly("WRITE_ONLY 0", "READ_REQUEST 1", "WRITE_ONLY 3");
        assertThat(peer.send(packet(RC_RDMA_READ_RESPONSE_FIRST, 1).payload(1024)))
                .isEmpty();
        assertThat(peer.send(packet(RC_RDMA_READ_RESPONSE_LAST, 2).payload(1024)))
                .containsExactly("READ_REQUEST 4", "WRITE_ONLY 5");
    }

    @Test
    void ordZeroHoldsAReadUntilItIsRaisedInSqd() {
        RawPeer peer = RawPeer.connected(settings().maxRdAtomic(0));
        assertThat(peer.post(peer.end.write(1, 8), peer.end.read(2, 8))).containsExactly("WRITE_ONLY 0");
        assertThat(peer.send(ack(0))).isEmpty();

        changeInSqd(peer, settings().maxRdAtomic(1));

        assertThat(peer.after(RawPeer.STEP)).containsExactly("READ_REQUEST 1");
    }

    @Test
    void theRingHoldsAndReplaysExactlyIrdRequestsWhateverItsOwnOrd() {
        for (int ird : DEPTHS) {
            for (int ord : new int[] {0, 1, 128}) {
                RawPeer peer = RawPeer.connected(settings().maxDestRdAtomic(ird).maxRdAtomic(ord));
                peer.end.memory.putLong(0, 0);

                assertThat(peer.send(adds(peer, 0, 1))).hasSize(1);
                assertThat(peer.send(adds(peer, 1, ird + 1))).hasSize(ird);
                assertThat(peer.send(adds(peer, 0, ird + 1))).hasSize(ird);

                assertThat(peer.end.sent.views().subList(ird + 1, 2 * ird + 1))
                        .extracting(PacketView::originalValue)
                        .isEqualTo(LongStream.rangeClosed(1, ird).boxed().toList());
                assertThat(peer.end.memory.getLong(0)).isEqualTo(ird + 1);
                assertThat(peer.end.drops()).containsExactly(entry(Counter.DROP_DUPLICATE_WITHOUT_SLOT, 1L));
                assertThat(peer.send(adds(peer, ird + 1, 2 * ird + 2)))
                        .hasSize(ird + 1)
                        .endsWith("NAK_0x61 " + (2 * ird + 1));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"1,7", "3,5", "7,1", "16,2", "128,3"})
    void anAsymmetricConnectionSurvivesLossInBothDirections(int towardsB, int towardsA) {
        Pair pair = Pair.connected(
                Setup.STRICT,
                settings().maxRdAtomic(towardsB).maxDestRdAtomic(towardsA),
                settings().maxRdAtomic(towardsA).maxDestRdAtomic(towardsB));
        pair.fabric.inject("drop rate=3%");
        for (End end : List.of(pair.a, pair.b)) {
            end.memory.putLong(0, 0);
            IntStream.rangeClosed(1, 150).forEach(i -> end.post(end.fetchAdd(i, 1)));
        }

        pair.run();

        for (End end : List.of(pair.a, pair.b)) {
            assertThat(end.completions()).hasSize(150).allMatch(WorkCompletion::isSuccess);
            assertThat(IntStream.rangeClosed(1, 150)).allMatch(i -> end.memory.getLong(8 * i) == i - 1);
            assertThat(end.memory.getLong(0)).isEqualTo(150);
            assertThat(end.counter(Counter.DUPLICATE_REQUEST)).isPositive();
        }
    }

    @Test
    void aResponderLeftInRtrHasItsWholeRing() {
        RawPeer peer = new RawPeer(Setup.STRICT);
        peer.end.qp.modify(QpChange.init(Access.all()));
        peer.end.qp.modify(QpChange.to(QpState.RTR)
                .addressVector(RawPeer.addressVector())
                .pathMtu(Mtu.MTU_1024)
                .destQpNumber(RawPeer.QP_NUMBER)
                .rqPsn(peer.setup.psn(0))
                .maxDestRdAtomic(3)
                .minRnrTimer(1));

        assertThat(peer.send(ack(0))).isEmpty();
        assertThat(peer.end.drops()).containsExactly(entry(Counter.DROP_WRONG_STATE, 1L));
        assertThat(peer.end.events()).isEmpty();
        assertThat(peer.send(adds(peer, 0, 3))).hasSize(3);
        assertThat(peer.send(adds(peer, 0, 3)))
                .containsExactly("ATOMIC_ACKNOWLEDGE 0", "ATOMIC_ACKNOWLEDGE 1", "ATOMIC_ACKNOWLEDGE 2");
        assertThat(peer.end.events()).containsExactly(AsyncEvent.Type.COMM_EST);

        peer.end.qp.modify(QpChange.to(QpState.RTS)
                .sqPsn(0)
                .timeout(14)
                .retryCount(7)
                .rnrRetry(7)
                .maxRdAtomic(1));
        assertThat(psnsInRing(peer)).as("going to RTS leaves it alone").containsExactly(0, 1, 2);
    }

    @Test
    void occupancyShowsEachSlotFromBusyToKeptToReused() {
        RawPeer peer = RawPeer.connected(Setup.STRICT.firstPsn(0), settings().maxDestRdAtomic(3));
        peer.send(peer.fetchAdd(0, 1), peer.read(1, 0, 3000));
        peer.deliver(
                packet(RC_COMPARE_SWAP, 4).atomic(peer.end.region.remote(), 0, 0),
                peer.fetchAdd(5, 1),
                peer.read(1, 0, 3000));

        assertThat(peer.end.qp.responderResources())
                .isEqualTo(new ResponderResources(
                        3,
                        List.of(
                                new ResponderResources.Slot(1, WrOpcode.RDMA_READ, 1, 3, false),
                                new ResponderResources.Slot(2, WrOpcode.ATOMIC_CMP_AND_SWP, 4, 1, true),
                                new ResponderResources.Slot(0, WrOpcode.ATOMIC_FETCH_AND_ADD, 5, 1, true))));
        peer.after(RawPeer.STEP);
        assertThat(peer.end.qp.responderResources().busy()).isZero();
        assertThat(peer.end.traced(TraceEvent.SlotChanged.class))
                .extracting(event -> event.change() + " " + event.slot() + " psn " + event.psn())
                .containsExactly(
                        "TAKEN 0 psn 0",
                        "TAKEN 1 psn 1",
                        "KEPT 0 psn 0",
                        "KEPT 1 psn 1",
                        "TAKEN 2 psn 4",
                        "FREED 0 psn 0",
                        "TAKEN 0 psn 5",
                        "REPLAYED 1 psn 1",
                        "KEPT 2 psn 4",
                        "KEPT 0 psn 5");
    }

    @Test
    void aRegionIsInUseOnlyWhileReadDataFromItIsOwed() {
        RawPeer peer = RawPeer.connected();
        List<MemoryRegion> regions = Stream.generate(() -> peer.end.pd.regMr(ByteBuffer.allocate(8), Access.all()))
                .limit(5)
                .toList();
        peer.send(packet(RC_RDMA_READ_REQUEST, 0).reth(regions.get(0).remote(), 8));
        peer.deliver(
                packet(RC_FETCH_ADD, 1).atomic(regions.get(1).remote(), 1, 0),
                packet(RC_RDMA_READ_REQUEST, 2).reth(regions.get(2).remote(), 0),
                packet(RC_RDMA_READ_REQUEST, 3).reth(regions.get(4).remote(), 8));

        regions.subList(0, 4).forEach(MemoryRegion::close);
        assertThat(peer.end.warnings).isEmpty();
        regions.get(4).close();
        assertThat(peer.end.warnings).extracting(Warning::kind).containsExactly(Warning.Kind.REGION_IN_USE);
    }

    @ParameterizedTest
    @CsvSource({"1,5", "5,1", "3,3", "2,0"})
    void resetEmptiesTheRingAndTheNextConnectionHasItsOwnSize(int before, int after) {
        RawPeer peer = RawPeer.connected(settings().maxDestRdAtomic(before));
        peer.deliver(adds(peer, 0, before));

        peer.end.qp.modify(QpChange.to(QpState.RESET));
        assertThat(peer.end.qp.responderResources()).isEqualTo(new ResponderResources(0, List.of()));
        peer.connect(settings().maxDestRdAtomic(after));

        assertThat(peer.send(adds(peer, 0, after + 1))).hasSize(after + 1).endsWith("NAK_0x61 " + after);
        assertThat(peer.end.sent.last().aeth().msn()).isEqualTo(after);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 7})
    void resizingInSqdKeepsTheNewestEntriesThatFit(int size) {
        RawPeer peer = RawPeer.connected(settings().maxDestRdAtomic(3));
        peer.send(adds(peer, 0, 2));
        peer.send(adds(peer, 2, 5));
        int kept = Math.min(3, size);

        changeInSqd(peer, settings().maxDestRdAtomic(size));

        assertThat(psnsInRing(peer))
                .isEqualTo(IntStream.range(5 - kept, 5).boxed().toList());
        assertThat(peer.send(adds(peer, 0, 5))).hasSize(kept);
        assertThat(peer.send(adds(peer, 5, 6 + size))).hasSize(size + 1).endsWith("NAK_0x61 " + (5 + size));
    }

    @Test
    void theRingCannotShrinkBelowItsBusySlots() {
        RawPeer peer = RawPeer.connected(settings().maxDestRdAtomic(4));
        QueuePair qp = peer.end.qp;
        peer.send(adds(peer, 0, 1));
        qp.modify(QpChange.to(QpState.SQD));
        peer.deliver(adds(peer, 0, 3));
        QpAttributes before = qp.query();

        assertRefused(
                () -> qp.modify(settings().maxDestRdAtomic(1).timeout(3)), Errno.EBUSY, "max_dest_rd_atomic 1", "2");
        assertThat(qp.query()).isEqualTo(before);
        assertThat(psnsInRing(peer)).containsExactly(0, 1, 2);

        qp.modify(settings().maxDestRdAtomic(2));
        assertThat(peer.after(RawPeer.STEP)).containsExactly("ATOMIC_ACKNOWLEDGE 1", "ATOMIC_ACKNOWLEDGE 2");
    }

    @Test
    void anOverrunThatTheResponderNeverSawShowsAfterALoss() {
        Setup slow = Setup.STRICT.link(LinkOptions.defaults().delay(Duration.ofMillis(1)));
        Pair pair = Pair.connected(slow, settings().maxRdAtomic(4), settings().maxDestRdAtomic(2));
        pair.loseOnce(pair.b, 1);

        pair.run(pair.a.read(1, 8), pair.a.read(2, 8), pair.a.read(3, 8), pair.a.read(4, 8));

        assertThat(pair.a.outcomes())
                .containsExactly("1 SUCCESS", "2 RETRY_EXC_ERR", "3 WR_FLUSH_ERR", "4 WR_FLUSH_ERR");
        assertThat(pair.states()).containsExactly(QpState.ERR, QpState.RTS);
    }

    private static RawPacket[] adds(RawPeer peer, int fromPsn, int toPsn) {
        return IntStream.range(fromPsn, toPsn)
                .mapToObj(psn -> peer.fetchAdd(psn, 1))
                .toArray(RawPacket[]::new);
    }

    private static void changeInSqd(RawPeer peer, QpChange change) {
        peer.end.qp.modify(QpChange.to(QpState.SQD));
        peer.end.qp.modify(change);
        peer.end.qp.modify(QpChange.to(QpState.RTS));
    }

    private static List<Integer> psnsInRing(RawPeer peer) {
        return peer.end.qp.responderResources().slots().stream()
                .map(slot -> Psn.distance(peer.setup.firstPsn(), slot.psn()))
                .toList();
    }
}
