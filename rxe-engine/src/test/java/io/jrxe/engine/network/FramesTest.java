package io.jrxe.engine.network;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.core.Packet;
import io.jrxe.wire.PacketView;
import java.nio.ByteBuffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FramesTest {
    private static final int OFFSET = 3;

    @ParameterizedTest
    @ValueSource(ints = {20, 48, 49, 300, PacketView.MAX_LENGTH})
    void aByteAmongZerosSurvivesWhereverItIs(int length) {
        Frames frames = new Frames(Frames.HOLLOW_LENGTH, Frames.ACK_LENGTH);
        for (int position = 0; position < length; position++) {
            ByteBuffer bytes = ByteBuffer.allocate(OFFSET + length).put(OFFSET + position, (byte) 0x5A);
            Packet packet = new Packet(bytes);
            packet.wrap(OFFSET, length);

            Frame frame = frames.loadCompactly(packet);
            PacketView landed = frames.unload(frame).view();

            assertThat(landed.buffer().slice(landed.offset(), landed.length())).isEqualTo(bytes.slice(OFFSET, length));
            assertThat(frame.bytes.capacity() == Frames.HOLLOW_LENGTH)
                    .isEqualTo(length <= 48 || position < 44 || position >= length - 4);
            frames.giveBack(frame);
        }
    }
}
