package io.jrxe.uverbs.verbs;

import static io.jrxe.uverbs.kit.Verbs.command;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.uverbs.daemon.StandInHost;
import io.jrxe.uverbs.kit.Cm;
import io.jrxe.uverbs.kit.Loopback;
import io.jrxe.uverbs.kit.StandIn;
import io.jrxe.uverbs.kit.Verbs;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What one process knows of another's objects is of no use to it. */
class IsolationTest {
    private static final long SECRET = 0x5EC2E7;

    private StandInHost host;
    private Loopback owner;

    @BeforeEach
    void connect(@TempDir Path folder) {
        host = new StandInHost(folder);
        owner = new Loopback(host, 1, Verbs.RC);
        owner.process.memory.putLong((int) owner.far.address(), SECRET);
    }

    @AfterEach
    void theOwnerIsUnharmedAndNothingOutlivesItsProcess() {
        owner.transfer(1, Verbs.READ, 8);
        assertThat(Loopback.outcomes(owner.cq)).containsExactly("1 0");
        assertThat(owner.process.memory.getLong((int) owner.near.address())).isEqualTo(SECRET);
        owner.process.close();
        assertThat(host.leaks()).isEmpty();
    }

    @Test
    void handlesIdsAndDescriptorsNameNothing() {
        long id = new Cm(owner.process).createId(Cm.TCP, 1);
        try (StandIn stranger = new StandIn(host, 2)) {
            Verbs verbs = new Verbs(stranger);
            assertThat(List.of(
                            command("dealloc_pd").set("pd_handle", owner.pd),
                            command("dereg_mr").set("mr_handle", owner.far.handle()),
                            command("destroy_cq").set("cq_handle", owner.cq.handle()),
                            command("destroy_qp").set("qp_handle", owner.requester.handle()),
                            command("query_qp").set("qp_handle", owner.requester.handle()),
                            Verbs.qpFor(owner.pd, owner.cq, Verbs.RC)))
                    .allSatisfy(command ->
                            assertThatThrownBy(() -> verbs.run(command)).hasMessage("ENOENT"));
            assertThatThrownBy(() -> verbs.createCq(1, owner.channel, 0)).hasMessage("EBADF");
            assertThatThrownBy(() -> new Cm(stranger).run("destroy_id", id)).hasMessage("ENOENT");
        }
    }

    @Test
    void keysOpenNothingLocallyOrRemotely() {
        Loopback first = new Loopback(host, 2, Verbs.RC);
        Loopback second = new Loopback(host, 3, Verbs.RC);
        first.verbs.post(first.requester, Verbs.request(first.requester, 1, Verbs.WRITE, owner.far, first.far, 8));
        second.verbs.post(second.requester, Verbs.request(second.requester, 2, Verbs.READ, second.near, owner.far, 8));
        host.settle();

        assertThat(Loopback.outcomes(first.cq)).as("LOC_PROT_ERR").containsExactly("1 4");
        assertThat(Loopback.outcomes(second.cq)).as("REM_ACCESS_ERR").containsExactly("2 10");
        for (Loopback stranger : List.of(first, second)) {
            assertThat(stranger.process.memory).isEqualTo(StandIn.buffer(stranger.process.memory.capacity()));
            stranger.process.close();
        }
    }
}
