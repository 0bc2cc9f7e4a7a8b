package io.jrxe.cli.pingpong;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class MessagesTest {
    private static final int SIZE = 9001;

    @Test
    void everyPageStartsWithTheZeroThatTheStockServerChecks() {
        ByteBuffer message = message(3);
        assertThat(List.of(message.get(0), message.get(4096), message.get(8192)))
                .containsOnly((byte) 0);
    }

    @Test
    void aWrongLastByteIsNoticed() {
        ByteBuffer message = message(0);
        message.put(SIZE - 1, (byte) ~message.get(SIZE - 1));
        assertThatThrownBy(() -> new Messages(SIZE, true).check(0, message)).hasMessageContaining("byte 9000");
    }

    @Test
    void aRepeatedOrShortMessageIsNoticed() {
        Messages messages = new Messages(SIZE, true);
        messages.check(0, message(0));
        assertThatThrownBy(() -> messages.check(1, message(0))).hasMessageContaining("wrong data in message 2");
        assertThatThrownBy(() -> messages.check(1, message(1).limit(8))).hasMessageContaining("8 bytes, not 9001");
    }

    @Test
    void aStockClientSendsFillerAndThenWhatItLastGot() {
        byte[] filler = new byte[SIZE];
        Arrays.fill(filler, (byte) 0x7b);
        filler[4096] = 0;
        Messages messages = new Messages(SIZE, true);
        messages.check(0, ByteBuffer.wrap(filler));
        messages.check(1, message(0));
        assertThatThrownBy(() -> messages.check(2, message(2))).hasMessageContaining("wrong data in message 3");
    }

    private static ByteBuffer message(int round) {
        return Messages.fill(ByteBuffer.allocate(SIZE), round);
    }
}
