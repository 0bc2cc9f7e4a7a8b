package io.jrxe.engine.kit;

import static io.jrxe.verbs.QpChange.settings;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.SendWr;
import java.time.Duration;
import java.util.List;

/** Two devices in virtual time. By convention A makes the requests and B responds. */
public final class Pair {
    public final InProcessFabric fabric = InProcessFabric.virtualTime();
    public final Setup setup;
    public final End a;
    public final End b;

    /** Leaves both QPs in RESET. */
    public Pair(Setup setup) {
        this.setup = setup;
        a = new End(fabric, setup);
        b = new End(fabric, setup);
    }

    public static Pair connected() {
        return connected(Setup.STRICT);
    }

    public static Pair connected(Setup setup) {
        return connected(setup, settings(), settings());
    }

    public static Pair connected(Setup setup, QpChange ofA, QpChange ofB) {
        return new Pair(setup).connect(ofA, ofB);
    }

    public Pair connect(QpChange ofA, QpChange ofB) {
        a.connect(b.qp.endpoint().address(), b.qp.qpNumber(), b.region.remote(), ofA);
        b.connect(a.qp.endpoint().address(), a.qp.qpNumber(), a.region.remote(), ofB);
        return this;
    }

    /** Posts these at A, and runs until nothing more happens. */
    public void run(SendWr... requests) {
        if (requests.length > 0) {
            a.post(requests);
        }
        assertThat(fabric.runUntilIdle(Duration.ofSeconds(10)))
                .as("the fabric falls idle")
                .isTrue();
    }

    /** Loses the first packet with this PSN, counted from the test's first, that this end sends. */
    public void loseOnce(End sender, int psn) {
        sender.device.inject(FaultRule.drop().psn(setup.psn(psn)).nth(1));
    }

    /** A's state, then B's. */
    public List<QpState> states() {
        return List.of(a.qp.state(), b.qp.state());
    }
}
