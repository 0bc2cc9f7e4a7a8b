package io.jrxe.analyzer.decode;

import io.jrxe.wire.capture.CapturedFrame;
import io.jrxe.wire.frame.FrameReader;
import org.jspecify.annotations.Nullable;

/** A position in one frame, and what the headers passed so far have said. */
final class Cursor extends FrameReader {
    final long nanos;
    int vlanTag = -1;
    int vantage;
    long sourceMac;
    /** Not null once the cursor has reached a BTH. */
    @Nullable
    Envelope envelope;

    /** Where the ICRC's coverage starts: the IP header, the GRH, or an LRH that no GRH follows. */
    int network;

    /** From the BTH to the ICRC, as the headers before state it. */
    int packetLength;

    Cursor(CapturedFrame frame, long nanos) {
        super(frame.buffer(), frame.offset(), frame.length());
        this.nanos = nanos;
        vantage = frame.interfaceId();
    }

    void arrive(Envelope found, int networkOffset, int length) {
        envelope = found;
        network = networkOffset;
        packetLength = length;
    }

    /** Moves past a header, and hands on what it says of the next. */
    int pass(int length, int next) {
        skip(length);
        return next;
    }

    /** Moves past a header that holds the next one's EtherType, and returns that. */
    int passTyped(int length, int typeOffset) {
        return enter(length) ? pass(length, unsigned16(typeOffset)) : EtherType.NONE;
    }

    /** Notes something that differs from one point of observation to another. */
    void seenAt(int value) {
        vantage = vantage * 0x0100_0193 + value;
    }
}
