package io.jrxe.engine.device.cm;

import io.jrxe.engine.core.transport.config.Limits;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.cm.PortSpace;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.SplittableRandom;

/** The ports that a device's ids are bound to. */
public final class CmPorts {
    private static final int FIRST_EPHEMERAL = 32_768;
    private static final int EPHEMERAL_COUNT = 28_232;

    private record Port(PortSpace space, int number) {}

    private final Set<Port> bound = new LinkedHashSet<>();
    private final SplittableRandom random;

    CmPorts(SplittableRandom random) {
        this.random = random;
    }

    /** Takes this port, or for 0 any free one. */
    int bind(PortSpace space, int port) {
        Limits.requireRange("port", port, 0, 65_535);
        if (port != 0) {
            if (!bound.add(new Port(space, port))) {
                throw new VerbsException(Errno.EADDRINUSE, "another id is bound to " + space + " port " + port);
            }
            return port;
        }
        int start = random.nextInt(EPHEMERAL_COUNT);
        for (int i = 0; i < EPHEMERAL_COUNT; i++) {
            int candidate = FIRST_EPHEMERAL + (start + i) % EPHEMERAL_COUNT;
            if (bound.add(new Port(space, candidate))) {
                return candidate;
            }
        }
        throw new VerbsException(Errno.EADDRNOTAVAIL, "all " + EPHEMERAL_COUNT + " ephemeral ports are bound");
    }

    void release(PortSpace space, int port) {
        bound.remove(new Port(space, port));
    }
}
