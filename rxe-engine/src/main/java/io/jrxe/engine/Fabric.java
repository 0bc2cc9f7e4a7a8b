package io.jrxe.engine;

import java.time.Duration;

/** Devices, the network between them, and the time that they share. Closing a fabric closes its devices. */
public interface Fabric extends AutoCloseable {
    /** The time since the fabric began. */
    Duration now();

    @Override
    void close();
}
