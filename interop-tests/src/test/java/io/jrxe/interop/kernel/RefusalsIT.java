package io.jrxe.interop.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.Profile;
import io.jrxe.interop.support.KernelLab;
import io.jrxe.interop.support.KernelLabExtension;
import io.jrxe.interop.support.PeerData;
import io.jrxe.interop.support.RcPeer;
import io.jrxe.interop.support.RcPeer.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each side understands the other's NAKs. */
@ExtendWith(KernelLabExtension.class)
class RefusalsIT {
    private static final String SETUPS = "io.jrxe.interop.kernel.Setup#rolesAndProfiles";
    private static final Duration DEADLINE = Duration.ofMinutes(1);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(10);

    @ParameterizedTest(name = "{0}")
    @MethodSource(SETUPS)
    void refusesAWrongKey(Setup setup, KernelLab lab) throws IOException {
        for (String request : List.of("write length=3000", "read length=3000", "fetch_add add=1")) {
            try (Connection connection = new Connection(lab, setup)) {
                connection.connect("", "");
                connection.requester.ask("fill offset=0 length=6000 seed=1");

                connection.requester.ask("%s offset=0 count=2 %s", request, connection.remoteWithWrongKey());

                assertBothFail(connection, request, "REM_ACCESS_ERR");
                assertThat(connection.responder.digest(0, 6000)).isEqualTo(PeerData.digest(new byte[6000]));
            }
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource(SETUPS)
    void refusesReadsAndAtomicsWithIrdZero(Setup setup, KernelLab lab) throws IOException {
        for (String request : List.of("read length=8", "fetch_add add=1")) {
            try (Connection connection = new Connection(lab, setup)) {
                connection.connect("ord=4 ird=4", "ord=4 ird=0");
                connection.transfer(Operation.WRITE, 3000);

                connection.requester.ask("%s offset=0 count=2 %s", request, connection.remote(4000));

                assertBothFail(connection, request, "REM_INV_REQ_ERR");
                assertThat(connection.responder.word(4000)).isZero();
            }
        }
    }

    /** Here Linux departs from the specification, and the profile LINUX with it. */
    @ParameterizedTest(name = "{0}")
    @MethodSource(SETUPS)
    void refusesASendLongerThanItsReceive(Setup setup, KernelLab lab) throws IOException {
        boolean specified = setup.responder() == Side.JRXE && setup.profile() == Profile.STRICT;
        try (Connection connection = new Connection(lab, setup)) {
            connection.connect("", "");
            connection.responder.ask("receive offset=0 length=2000");

            connection.requester.ask("send offset=0 length=2001 count=2");

            assertBothFail(connection, "send", specified ? "REM_INV_REQ_ERR" : "REM_OP_ERR");
            assertThat(connection.responder.ask("poll queue=receive").text("status"))
                    .isEqualTo(specified ? "LOC_LEN_ERR" : "LOC_QP_OP_ERR");
        }
    }

    /** Linux follows an RNR NAK with a sequence NAK. With {@code retry=0}, jrxe fails if it counts that as a loss. */
    @ParameterizedTest(name = "{0}")
    @MethodSource(SETUPS)
    void waitsForALateReceive(Setup setup, KernelLab lab) throws IOException {
        try (Connection connection = new Connection(lab, setup)) {
            connection.connect(setup.requester() == Side.JRXE ? "retry=0 timeout=0" : "", "rnr_timer=26");
            long rnrNaks = connection.requester.counter("rcvd_rnr_err");
            long sequenceNaks = connection.responder.counter("out_of_seq_request");
            connection.requester.ask("fill offset=0 length=10000 seed=1");

            Reply posted = connection.requester.ask("send offset=0 length=5000 count=2");
            await("three RNR NAKs", () -> connection.requester.counter("rcvd_rnr_err") >= rnrNaks + 3);
            connection.responder.ask("receive offset=0 length=5000 count=2");

            connection.awaitSends(posted, 2);
            connection.responder.awaitSuccess("receive");
            connection.responder.awaitSuccess("receive");
            assertThat(connection.responder.digest(0, 10_000)).isEqualTo(PeerData.digest(PeerData.pattern(1, 10_000)));
            assertThat(connection.responder.counter("out_of_seq_request") > sequenceNaks)
                    .as("a sequence NAK followed the RNR NAK")
                    .isEqualTo(setup.responder() == Side.LINUX || setup.profile() == Profile.LINUX);
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource(SETUPS)
    void givesUpAfterItsRnrRetries(Setup setup, KernelLab lab) throws IOException {
        try (Connection connection = new Connection(lab, setup)) {
            connection.connect("rnr_retry=2 timeout=0", "rnr_timer=20");
            long naks = connection.responder.counter("send_rnr_err");

            connection.requester.ask("send offset=0 length=100 count=2");

            assertFails(connection.requester, "send", "RNR_RETRY_EXC_ERR");
            assertThat(connection.responder.counter("send_rnr_err")).isEqualTo(naks + 3);
            assertThat(connection.responder.ask("state").text("state")).isEqualTo("RTS");
        }
    }

    private static void assertBothFail(Connection connection, String request, String status) throws IOException {
        assertFails(connection.requester, request, status);
        await("the responder in ERR", () -> isInError(connection.responder));
    }

    /** Of a list of two, the first fails and the second is flushed. */
    private static void assertFails(RcPeer requester, String request, String status) throws IOException {
        assertThat(requester.ask("poll queue=send").fields()).as(request).containsEntry("status", status);
        assertThat(requester.ask("poll queue=send").fields()).as(request).containsEntry("status", "WR_FLUSH_ERR");
        assertThat(isInError(requester)).as("the requester is in ERR").isTrue();
    }

    private static boolean isInError(RcPeer peer) throws IOException {
        return peer.ask("state").text("state").equals("ERR");
    }

    private interface Condition {
        boolean holds() throws IOException;
    }

    private static void await(String what, Condition condition) throws IOException {
        long end = System.nanoTime() + DEADLINE.toNanos();
        while (!condition.holds()) {
            assertThat(end - System.nanoTime()).as("time left for %s", what).isPositive();
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }
}
