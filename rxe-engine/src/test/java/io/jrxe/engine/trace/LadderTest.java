package io.jrxe.engine.trace;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.core.Packet;
import io.jrxe.verbs.Counter;
import io.jrxe.wire.Opcode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LadderTest {
    private final Ladder ladder = new Ladder("a", "b", 10);
    private final Packet packet = new Packet();

    @BeforeEach
    void send() {
        packet.begin(Opcode.RC_SEND_ONLY, 4);
        ladder.onEvent(new TraceEvent.PacketSent(0, "a", 17, packet.toDatagram()));
    }

    @Test
    void showsAPacketAsLostThoughABatchChangedItsIcrc() {
        packet.view().icrc(1);
        ladder.onEvent(new TraceEvent.PacketDropped(1, "b", Counter.DROP_BY_RULE, packet.toDatagram()));

        assertThat(ladder.toString()).contains("X lost").doesNotContain("drops");
    }

    @Test
    void marksThePacketThatWasDroppedAndNotItsResend() {
        ladder.clear();
        ladder.onEvent(new TraceEvent.PacketSent(0, "a", 17, packet.toDatagram().withId(1)));
        ladder.onEvent(new TraceEvent.PacketSent(1, "a", 17, packet.toDatagram().withId(2)));
        ladder.onEvent(new TraceEvent.PacketDropped(
                2, "b", Counter.DROP_BY_RULE, packet.toDatagram().withId(1)));

        assertThat(ladder.toString()).containsSubsequence("X lost |", "->|");
    }

    @Test
    void namesAFailedSend() {
        ladder.onEvent(new TraceEvent.PacketDropped(1, "a", Counter.SEND_ERR, packet.toDatagram()));

        assertThat(ladder.toString()).contains("drops psn=0: send err");
    }
}
