package io.jrxe.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.Profile;
import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.Limit;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WcStatus;
import io.jrxe.wire.Opcode;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.opentest4j.AssertionFailedError;

/** What a test gets, and that each assertion can fail. */
class HostTest {
    private Host fromSetUp;

    @BeforeEach
    void remember(Host client, Host server) {
        fromSetUp = server;
    }

    @RdmaTest
    @WithFabric(like = "fastlinq")
    void hostsFitTheAdapterThatTheyAreLike(Host client, Host server) {
        server.postRecv(1, server.sge(0, 64));
        client.post(SendWr.send(2, client.put(0, "hello")));

        server.assertCompletion().succeeded();
        assertThat(client.device().queryDevice().limit(Limit.MAX_SGE)).isEqualTo(4);
    }

    @RdmaTest
    void parametersAreOneNamedConnection(TestFabric fabric, Host client, Host server) {
        assertThat(server).isSameAs(fromSetUp).hasToString("server");
        server.postRecv(9, server.sge(8, 64));
        client.post(SendWr.send(1, client.put(0, "gr\u00fc\u00df")).withImmediate(7));
        server.assertCompletion()
                .succeeded()
                .hasWrId(9)
                .hasOpcode(WcOpcode.RECV)
                .hasLength(6)
                .hasImmediate(7);
        assertThat(server.text(8, 6)).isEqualTo("gr\u00fc\u00df");
        fabric.settle();
        fabric.assertPackets().hasOpcodes(Opcode.RC_SEND_ONLY_WITH_IMMEDIATE, Opcode.RC_ACKNOWLEDGE);
    }

    @RdmaTest
    void completionAssertionsFailWithTheExplanation(Host client, Host server) {
        client.post(SendWr.write(1, server.remote(65_535), client.sge(0, 2)));
        CompletionAssert completion =
                client.assertCompletion().failedWith(WcStatus.REM_ACCESS_ERR).because("1 B past");
        Stream.<Runnable>of(
                        completion::succeeded,
                        () -> completion.failedWith(WcStatus.REM_OP_ERR),
                        () -> completion.hasWrId(2),
                        () -> completion.hasOpcode(WcOpcode.SEND),
                        () -> completion.hasLength(2),
                        () -> completion.hasImmediate(0),
                        () -> completion.because("timeout"),
                        () -> server.assertEvent(AsyncEvent.Type.PORT_ERR))
                .forEach(assertion -> assertFails(assertion, "ends 1 B past region"));
        assertFails(() -> server.assertEvent(AsyncEvent.Type.QP_ACCESS_ERR), "but got none");
    }

    @RdmaTest
    void waitsFailWithWhatTheQpIsDoing(TestFabric fabric, Host client, Host server) {
        client.connect(
                server, QpChange.settings().timeout(14), QpChange.settings().minRnrTimer(0));
        client.post(SendWr.send(1));
        assertFails(client::assertCompletion, "the responder has no receive posted");
        assertFails(fabric::settle, "still busy after 10 s");
        client.assertNoCompletion(Duration.ofSeconds(1));
        server.postRecv(2);
        assertFails(() -> client.assertNoCompletion(Duration.ofSeconds(1)), "SEND wr_id=1");
    }

    @RdmaTest
    void packetAssertionsFilterAndFail(TestFabric fabric, Host client, Host server) {
        client.connect(server, QpChange.settings().pathMtu(Mtu.MTU_256).sqPsn(10));
        server.inject("drop dir=in nth=2");
        Launch.write(client, server, 768);
        client.assertSent().hasPsns(10, 11, 12, 11, 12).lost().hasOpcodes(Opcode.RC_RDMA_WRITE_MIDDLE);
        client.assertSent().withOpcode(Opcode.RC_RDMA_WRITE_LAST).hasCount(2);
        fabric.assertPackets()
                .where(packet -> packet.view().payloadLength() == 0)
                .hasCount(2)
                .naks()
                .hasPsns(11);
        assertFails(
                () -> client.assertSent().lost().hasCount(0),
                "the number of packets from client that were lost to be 0, but found 1\n  client WRITE_MIDDLE psn=11 256 B (lost)");
        assertFails(() -> server.assertSent().hasPsns(12, 11), "to be [12, 11]");
        assertFails(() -> server.assertSent().hasOpcodes(Opcode.RC_ACKNOWLEDGE), "but found 2");
    }

    @RdmaTest
    void packetsBeyondTheBoundAreNotPassedOverInSilence(TestFabric fabric, Host client, Host server) {
        client.connect(server, QpChange.settings().pathMtu(Mtu.MTU_256));
        for (int i = 0; i < 33; i++) {
            Launch.write(client, server, 65_536);
        }
        assertFails(fabric::assertPackets, "only the last 8192 are kept");
        fabric.forgetPackets();
        Launch.write(client, server, 8);
        fabric.assertPackets().hasCount(2);
    }

    @RdmaTest
    void aHostFitsASmallDevice(TestFabric fabric) {
        DeviceOptions small =
                DeviceOptions.defaults().name("small").limit(Limit.MAX_CQE, 8).limit(Limit.MAX_SGE, 1);
        Host host = fabric.newHost(small, LinkOptions.defaults());
        host.connect(fromSetUp);
        Launch.write(host, fromSetUp, 8);
        assertThat(host.qp().query().capabilities().maxSendWr()).isEqualTo(4);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> fabric.openDevice("small"))
                .withMessageContaining("already has");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 9000})
    @WithFabric(wallClock = true, profile = Profile.LINUX, seed = 7, faults = "duplicate")
    void anyKindOfTestCanHaveAnyFabric(int length, TestFabric fabric, Host client, Host server) {
        client.connect(server, QpChange.settings().maxRdAtomic(3));
        assertThat(client.qp().query().maxRdAtomic())
                .as("rounded up as by Linux")
                .isEqualTo(4);
        server.postRecv(1, server.sge(0, length));
        CompletableFuture<?> sender =
                CompletableFuture.runAsync(() -> client.post(SendWr.send(1, client.sge(0, length))));
        server.assertCompletion().hasLength(length);
        sender.join();
        client.assertCompletion().succeeded();
        fabric.settle();
        assertThat(server.device().counter(Counter.DUPLICATE_REQUEST)).isPositive();
        assertThat(fabric.seed()).isEqualTo(7);
    }

    private static void assertFails(Runnable assertion, String words) {
        assertThatThrownBy(assertion::run)
                .isInstanceOf(AssertionFailedError.class)
                .hasMessageContaining(words);
    }
}
