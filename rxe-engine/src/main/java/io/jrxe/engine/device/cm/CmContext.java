package io.jrxe.engine.device.cm;

import io.jrxe.engine.core.cm.ConnectionManager;
import io.jrxe.engine.core.transport.Adapter;
import java.util.SplittableRandom;

/** What all the ids of one device share. */
public final class CmContext {
    public final ConnectionManager connections;

    final CmPorts ports;
    final SplittableRandom random;

    public CmContext(Adapter adapter, SplittableRandom random) {
        this.random = random;
        this.ports = new CmPorts(random);
        this.connections = new ConnectionManager(adapter, random);
    }
}
