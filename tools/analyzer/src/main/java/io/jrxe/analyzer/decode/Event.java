package io.jrxe.analyzer.decode;

/** Something in a frame that bears on RoCE traffic. */
public sealed interface Event permits Packet, Pause, IcmpError {
    /** The frame's number, from 1 as Wireshark counts. */
    long frame();

    /** Nanoseconds since the capture's first frame. */
    long nanos();
}
