package io.jrxe.engine.network;

/** What owns ports: a switch or a NIC. */
interface Node {
    String name();

    /** The last bit of a packet has arrived. */
    void onArrival(Frame frame, EthernetPort port);

    /** The packet has been taken from one of this node's queues, and is about to leave or be lost. */
    default void onDequeued(Frame frame) {}

    /** The last chance to change a packet, which leaves this many bytes in its queue. */
    default void onLeaving(Frame frame, EthernetPort port, long bytesBehind) {}

    /**
     * The port is free and has nothing that it may send, so the node may queue a packet.
     *
     * @return the size of the frame that it made, or 0
     */
    default int supply() {
        return 0;
    }

    /** Whether {@link #supply} is worth calling. */
    default boolean maySupply() {
        return false;
    }

    /** A bit for each priority whose pauses it obeys. */
    default int obeyedPriorities() {
        return 0xFF;
    }

    /** The neighbour has changed which priorities are paused. */
    default void onPaused(int priorities) {}

    /** The link at one of its ports has failed or returned. */
    default void onCarrier(boolean up) {}
}
