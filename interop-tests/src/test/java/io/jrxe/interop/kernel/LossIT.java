package io.jrxe.interop.kernel;

import static io.jrxe.interop.support.DropRule.every;
import static io.jrxe.interop.support.DropRule.first;
import static io.jrxe.interop.support.DropRule.opcode;
import static io.jrxe.interop.support.DropRule.psn;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.Profile;
import io.jrxe.interop.support.DropRule;
import io.jrxe.interop.support.IpVersion;
import io.jrxe.interop.support.KernelLab;
import io.jrxe.interop.support.KernelLabExtension;
import io.jrxe.interop.support.Tshark;
import io.jrxe.interop.support.Tshark.Frame;
import io.jrxe.wire.Opcode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Recovery from packets that the bridge drops. With {@code timeout=0} there is no timer, so only a NAK can help. */
@ExtendWith(KernelLabExtension.class)
class LossIT {
    private static final String SETUPS = "io.jrxe.interop.kernel.Setup#rolesAndProfiles";

    /** 537 ms. With seven retries, the other side may stall for four seconds. */
    private static final String TIMER = "timeout=17";

    @ParameterizedTest(name = "{0}")
    @MethodSource(SETUPS)
    void resendsLostRequestsAfterOneNakEach(Setup setup, KernelLab lab) throws IOException {
        try (Connection connection = new Connection(lab, setup)) {
            connection.connect("timeout=0", "");
            long naks = connection.responder.counter("out_of_seq_request");
            DropRule middle = lab.drop(setup.requester().outbound(), psn(Connection.psn(2)), first(1));
            DropRule opening = lab.drop(setup.requester().outbound(), opcode(Opcode.RC_SEND_FIRST), first(1));

            connection.transfer(Operation.WRITE_WITH_IMMEDIATE, 10_001);
            connection.transfer(Operation.SEND, 10_001);

            assertThat(List.of(middle, opening)).map(DropRule::dropped).containsOnly(1L);
            assertThat(connection.responder.counter("out_of_seq_request")).isEqualTo(naks + 2);
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource(SETUPS)
    void deliversASendOnceThoughItAndThenItsAckAreLost(Setup setup, KernelLab lab) throws IOException {
        try (Connection connection = new Connection(lab, setup)) {
            connection.connect(TIMER, "");
            long duplicates = connection.responder.counter("duplicate_request");
            DropRule request = lab.drop(setup.requester().outbound(), first(1));
            DropRule ack = lab.drop(setup.responder().outbound(), first(1));
            long firstReceive = connection
                    .responder
                    .ask("receive offset=0 length=100 count=2")
                    .number("id");

            connection.awaitSends(connection.requester.ask("send offset=0 length=11"), 1);
            connection.awaitSends(connection.requester.ask("send offset=0 length=22"), 1);

            assertThat(connection.responder.awaitSuccess("receive").number("length"))
                    .isEqualTo(11);
            assertThat(connection.responder.awaitSuccess("receive").fields())
                    .containsEntry("id", String.valueOf(firstReceive + 1))
                    .containsEntry("length", "22");
            assertThat(List.of(request, ack)).map(DropRule::dropped).containsOnly(1L);
            assertThat(connection.responder.counter("duplicate_request")).isGreaterThan(duplicates);
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource(SETUPS)
    void resumesAReadAtTheLostResponse(Setup setup, KernelLab lab, @TempDir Path folder) throws IOException {
        int length = 10_001;
        int lost = 4;
        Path file = folder.resolve("read.pcap");
        try (Connection connection = new Connection(lab, setup)) {
            connection.connect(TIMER, "");
            connection.jrxe.ask("capture file=%s", file);
            DropRule rule = lab.drop(setup.responder().outbound(), psn(Connection.psn(lost)), first(1));

            connection.transfer(Operation.READ, length);

            assertThat(rule.dropped()).isEqualTo(1);
        }
        List<Frame> requests = Tshark.fields(
                file, "infiniband.reth", "infiniband.bth.psn", "infiniband.reth.va", "infiniband.reth.dmalen");
        Frame resumed = requests.get(requests.size() - 1);
        assertThat(resumed.number("infiniband.bth.psn")).isEqualTo(Connection.psn(lost));
        assertThat(resumed.number("infiniband.reth.dmalen")).isEqualTo(length - lost * setup.mtu());
        assertThat(resumed.number("infiniband.reth.va") - requests.get(0).number("infiniband.reth.va"))
                .isEqualTo((long) lost * setup.mtu());
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource(SETUPS)
    void runsAnAtomicOnceThoughItsAckIsLost(Setup setup, KernelLab lab) throws IOException {
        try (Connection connection = new Connection(lab, setup)) {
            connection.connect(TIMER, "");
            long duplicates = connection.responder.counter("duplicate_request");
            DropRule rule = lab.drop(setup.responder().outbound(), opcode(Opcode.RC_ATOMIC_ACKNOWLEDGE), first(1));

            connection.fetchAdds(1);

            assertThat(rule.dropped()).isEqualTo(1);
            assertThat(connection.responder.counter("duplicate_request")).isGreaterThan(duplicates);
        }
    }

    /**
     * A whole window of answers is lost, so every slot must be replayed. A ring sized by the responder's own ORD, or a
     * requester that obeys its own IRD, cannot do that. Linux rounds 3 and 5 up, and so does the profile LINUX.
     */
    @ParameterizedTest(name = "{0} requests, {1}, depth {2}, the other direction {3}")
    @CsvSource({
        "JRXE, STRICT, 8, 1",
        "JRXE, STRICT, 3, 16",
        "JRXE, LINUX, 5, 0",
        "LINUX, STRICT, 8, 1",
        "LINUX, STRICT, 2, 16",
        "LINUX, LINUX, 5, 0"
    })
    void replaysAFullRingWhenIrdAndOrdDiffer(Side requester, Profile profile, int depth, int other, KernelLab lab)
            throws IOException {
        Setup setup = Setup.of(requester, IpVersion.IPV4, profile);
        try (Connection connection = new Connection(lab, setup)) {
            connection.connect(
                    "%s ord=%d ird=%d".formatted(TIMER, depth, other), "ord=%d ird=%d".formatted(other, depth));
            long duplicates = connection.responder.counter("duplicate_request");
            List<DropRule> rules = List.of(
                    lab.drop(setup.responder().outbound(), opcode(Opcode.RC_ATOMIC_ACKNOWLEDGE), first(depth)),
                    lab.drop(setup.responder().outbound(), opcode(Opcode.RC_RDMA_READ_RESPONSE_FIRST), first(depth)));

            connection.fetchAdds(20);
            connection.reads(20, 2500);

            assertThat(rules).map(DropRule::dropped).containsOnly((long) depth);
            assertThat(connection.responder.counter("duplicate_request"))
                    .isGreaterThanOrEqualTo(duplicates + 2L * depth);
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource(SETUPS)
    void survivesLossInBothDirections(Setup setup, KernelLab lab) throws IOException {
        try (Connection connection = new Connection(lab, setup)) {
            connection.connect(TIMER + " ord=4", "ird=4");
            List<DropRule> rules = List.of(
                    lab.drop(setup.requester().outbound(), every(23), first(6)),
                    lab.drop(setup.responder().outbound(), every(17), first(3)));

            for (Operation operation : Operation.values()) {
                connection.transfer(operation, 30_001);
            }
            connection.fetchAdds(20);

            assertThat(rules).map(DropRule::dropped).containsExactly(6L, 3L);
        }
    }
}
