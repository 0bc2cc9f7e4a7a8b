package io.jrxe.engine.topology;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * A {@link Topology} at work. Any thread may call it.
 *
 * <p>A port is named for its owner and its neighbour: "s1:server" is the port of the switch s1 that leads to the NIC "server",
 * and "server:s1" is the other end of that cable. A second link between two switches has the ports "s1:s2.2" and "s2:s1.2". A
 * NIC's name alone also names its port. An unknown name is an {@link IllegalArgumentException}.
 */
public interface SwitchedNetwork {
    /** Sees the frames of a port. It runs in the middle of the network's work, so it may only query the fabric. */
    @FunctionalInterface
    interface Tap {
        /**
         * The port has sent or received a frame.
         *
         * @param timeNanos when the first bit leaves, or the last bit has arrived
         * @param frame an Ethernet frame without FCS: a RoCEv2 packet or an 802.1Qbb pause frame
         */
        void onFrame(long timeNanos, boolean sent, byte[] frame);
    }

    Topology topology();

    /**
     * Fails a switch, the cable at a port or NIC, or all the cables of a host or group. What was queued for them or on the
     * wire is lost, routes change at once, and a NIC that has lost its link reports its port as down.
     */
    void fail(String name);

    /** The same, this long from now. So it can strike in the middle of a call that waits. */
    void fail(String name, Duration after);

    /** Undoes {@link #fail}. A link works when its cable and the switches at its ends all do. */
    void restore(String name);

    void restore(String name, Duration after);

    /**
     * Starts or ends a pause storm: the NIC keeps every lossless priority of its switch port paused, as one that has hung does.
     * A group stands for the first NIC of each of its hosts.
     */
    void pauseStorm(String nic, boolean raging);

    void pauseStorm(String nic, boolean raging, Duration after);

    /** Every port: those of the switches, and then those of the NICs. */
    List<PortCounters> ports();

    PortCounters port(String name);

    void resetCounters();

    /** The PFC deadlocks so far. Each is found within a few milliseconds of the fabric's time. */
    List<Deadlock> deadlocks();

    /** Shows both directions of a port to the tap, until the result is closed. */
    Closeable tap(String port, Tap tap);

    /**
     * Records both directions of a port until the result or the fabric is closed. The file is pcapng if its name says so, and
     * else pcap. If writing fails, the network goes on and closing the capture throws.
     */
    Closeable capture(String port, Path file) throws IOException;
}
