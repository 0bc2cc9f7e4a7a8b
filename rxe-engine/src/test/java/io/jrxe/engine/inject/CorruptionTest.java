package io.jrxe.engine.inject;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.core.Packet;
import io.jrxe.engine.core.Timeline;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.rule.Rule;
import io.jrxe.wire.FragmentWord;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.Opcode;
import java.util.HashSet;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class CorruptionTest {
    @Test
    void receiverOnASocketNoticesEveryFlipInTheMiddleOfABatch() {
        PacketFault fault = new PacketFault(
                (Rule) FaultRule.corrupt(), new Timeline(), new DeviceNames(), new SplittableRandom(1), e -> {});
        Icrc icrc = new Icrc();
        Packet original = new Packet();
        original.begin(Opcode.RC_SEND_ONLY, 4096);
        int sent = icrc.of(original.flow, original.view())
                ^ FragmentWord.icrcDifference(FragmentWord.of(5), original.length());
        Set<Integer> words = new HashSet<>();
        Packet packet = new Packet();
        for (int i = 0; i < 600_000; i++) {
            packet.copyFrom(original);
            fault.corrupt(packet);
            words.add(FragmentWord.recover(icrc.of(packet.flow, packet.view()) ^ sent, packet.length()));
        }

        assertThat(words.stream().filter(FragmentWord::isPlausible)).isEmpty();
        // All but the ICRC, the byte that it leaves out, and the two bits that are spared.
        assertThat(words.size()).isEqualTo(8 * (original.length() - Icrc.LENGTH - 1) - 2);
    }
}
