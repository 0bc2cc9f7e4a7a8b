package io.jrxe.uverbs.control;

import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.concurrent.locks.LockSupport;

/** Takes the port down while the device's network interface is down, has no carrier or is gone. Java can only poll for that. */
public final class InterfaceWatch implements AutoCloseable {
    private static final long NANOS_BETWEEN_LOOKS = 100_000_000;

    private final String name;
    private final Controls controls;
    private boolean up = true;
    private boolean closed;

    public InterfaceWatch(String name, Controls controls) {
        this.name = name;
        this.controls = controls;
        look();
        Thread thread = new Thread(this::follow, "jrxe-interface");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public synchronized void close() {
        closed = true;
    }

    private void follow() {
        do {
            LockSupport.parkNanos(NANOS_BETWEEN_LOOKS);
        } while (look());
    }

    private synchronized boolean look() {
        try {
            NetworkInterface found = NetworkInterface.getByName(name);
            boolean upNow = found != null && found.isUp();
            if (upNow != up && !closed) {
                up = upNow;
                controls.change(() -> controls.cables.setInterface(upNow));
            }
        } catch (SocketException e) {
            // It went between the two calls, or descriptors are short. The next look will tell.
        }
        return !closed;
    }
}
