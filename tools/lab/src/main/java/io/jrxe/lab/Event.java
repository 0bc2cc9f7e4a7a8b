package io.jrxe.lab;

import io.jrxe.engine.topology.SwitchedNetwork;
import java.time.Duration;

/** Something that happens to a part of the network at a set time. */
public record Event(Duration at, Kind kind, String target) {
    public enum Kind {
        FAIL,
        RESTORE,
        BEGIN_PAUSE_STORM,
        END_PAUSE_STORM
    }

    public void applyTo(SwitchedNetwork network) {
        applyTo(network, Duration.ZERO);
    }

    /** Lets it happen this long from now. */
    public void applyTo(SwitchedNetwork network, Duration after) {
        switch (kind) {
            case FAIL -> network.fail(target, after);
            case RESTORE -> network.restore(target, after);
            case BEGIN_PAUSE_STORM -> network.pauseStorm(target, true, after);
            case END_PAUSE_STORM -> network.pauseStorm(target, false, after);
        }
    }
}
