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
        switch (kind) {
            case FAIL -> network.fail(target);
            case RESTORE -> network.restore(target);
            case BEGIN_PAUSE_STORM -> network.pauseStorm(target, true);
            case END_PAUSE_STORM -> network.pauseStorm(target, false);
        }
    }
}
