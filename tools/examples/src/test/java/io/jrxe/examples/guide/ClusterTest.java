package io.jrxe.examples.guide;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.jrxe.junit.Host;
import io.jrxe.junit.RdmaTest;
import io.jrxe.junit.TestFabric;
import io.jrxe.junit.WithFabric;
import java.io.IOException;
import java.time.Duration;

@WithFabric(lab = "cluster.yaml")
class ClusterTest {
    @RdmaTest
    void reachesOnlyItsOwnRack(TestFabric fabric, Host leader, Host near, Host far) throws IOException {
        fabric.partition("rack1");

        upload(leader, near);
        assertThrows(IOException.class, () -> upload(leader, far));
    }

    @RdmaTest
    void outlastsAFailedLink(TestFabric fabric, Host leader, Host far) throws IOException {
        fabric.network().fail("rack1:rack2");
        fabric.network().restore("rack1:rack2", Duration.ofMillis(100));

        upload(leader, far);

        leader.assertSent().lost().hasCount(2);
    }

    @RdmaTest
    void refillsAHostAfterItsRestart(Host leader, Host far) throws IOException {
        upload(leader, far);
        far.crash();
        far.restart();
        assertThrows(IOException.class, () -> upload(leader, far));

        leader.openConnection(far);
        upload(leader, far);
    }

    private static void upload(Host from, Host to) throws IOException {
        new Uploader(from.qpTo(to), from.cq(), () -> {}, 1).upload(from.put(0, "hello"), to.remote(0));
        assertEquals("hello", to.text(0, 5));
    }
}
