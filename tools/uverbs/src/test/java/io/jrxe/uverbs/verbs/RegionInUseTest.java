package io.jrxe.uverbs.verbs;

import static io.jrxe.uverbs.kit.Verbs.command;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.jrxe.engine.Warning;
import io.jrxe.uverbs.daemon.StandInHost;
import io.jrxe.uverbs.kit.Loopback;
import io.jrxe.uverbs.kit.StandIn;
import io.jrxe.uverbs.kit.Verbs;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Among many queues a deregistration does not read them all, yet a receive that needed the region is still found. */
class RegionInUseTest {
    private static final int IDLE_QPS = 200;

    private StandInHost host;
    private Loopback client;
    private Verbs verbs;

    @BeforeEach
    void connect(@TempDir Path folder) {
        host = new StandInHost(folder);
        client = new Loopback(host, 1, Verbs.RC);
        verbs = client.verbs;
    }

    @Test
    void amongFewQueuesTheWarningComesAtOnce() {
        deregisterUnderAReceive();

        assertWarnedOnce();
    }

    @Test
    void amongManyItComesWhenTheReceiveIsUsed() {
        addIdleQps();
        deregisterUnderAReceive();
        assertThat(warnings()).isEmpty();

        client.transfer(1, Verbs.SEND, 8);

        assertWarnedOnce();
    }

    @Test
    void amongManyItComesWhenTheQpIsDestroyed() {
        addIdleQps();
        deregisterUnderAReceive();

        verbs.run(command("destroy_qp").set("qp_handle", client.responder.handle()));

        assertWarnedOnce();
    }

    @Test
    void amongManyItComesAfterMoreDeregistrations() {
        addIdleQps();
        deregisterUnderAReceive();

        for (int i = 0; i < IDLE_QPS; i++) {
            deregister(register());
        }

        assertWarnedOnce();
    }

    @Test
    void aReceiveThatHasCompletedIsNoUser() {
        addIdleQps();
        Verbs.Region region = register();
        verbs.postReceive(client.responder.receives(), 9, region, 64);
        client.transfer(1, Verbs.SEND, 8);

        deregister(region);
        client.process.close();

        assertThat(warnings()).isEmpty();
    }

    private void addIdleQps() {
        for (int i = 0; i < IDLE_QPS; i++) {
            verbs.createQp(client.pd, client.cq, Verbs.RC);
        }
    }

    private void deregisterUnderAReceive() {
        Verbs.Region region = register();
        verbs.postReceive(client.responder.receives(), 9, region, 64);
        deregister(region);
    }

    private Verbs.Region register() {
        return verbs.register(client.pd, StandIn.WRITABLE, 64, Verbs.EVERY_RIGHT);
    }

    private void deregister(Verbs.Region region) {
        verbs.run(command("dereg_mr").set("mr_handle", region.handle()));
    }

    private void assertWarnedOnce() {
        assertThat(warnings())
                .singleElement(STRING)
                .contains("the receive with wr_id 9 on QP " + client.responder.number());
    }

    private List<String> warnings() {
        return host.warnings.stream()
                .filter(warning -> warning.kind() == Warning.Kind.REGION_IN_USE)
                .map(Warning::toString)
                .toList();
    }
}
