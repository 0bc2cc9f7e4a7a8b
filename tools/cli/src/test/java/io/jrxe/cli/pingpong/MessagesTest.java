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
        assertThatThrownBy(() -> new Messages(SIZE, true, false).check(0, 0, message))
                .hasMessageContaining("byte 9000");
    }

    @Test
    void aRepeatedOrShortMessageIsNoticed() {
        Messages messages = new Messages(SIZE, true, false);
        messages.check(0, 0, message(0));
        assertThatThrownBy(() -> messages.check(0, 1, message(0))).hasMessageContaining("wrong data in message 2");
        assertThatThrownBy(() -> messages.check(0, 1, message(1).limit(8))).hasMessageContaining("8 bytes, not 9001");
    }

    @Test
    void aStockClientSendsFillerAndThenWhatItLastGot() {
        byte[] filler = new byte[SIZE];
        Arrays.fill(filler, (byte) 0x7b);
        filler[4096] = 0;
        Messages messages = new Messages(SIZE, true, false);
        messages.check(0, 0, ByteBuffer.wrap(filler));
        messages.check(0, 1, message(0));
        assertThatThrownBy(() -> messages.check(0, 2, message(2))).hasMessageContaining("wrong data in message 3");
    }

    @Test
    void aMessageOnTheWrongQpIsNoticed() {
        assertThatThrownBy(() -> new Messages(SIZE, true, false).check(3, 0, message(0)))
                .hasMessageContaining("wrong data in message 1 of QP 3");
    }

    @Test
    void aStockSrqClientSendsZerosOnlyUntilItHasBeenAnswered() {
        Messages messages = new Messages(SIZE, true, true);
        ByteBuffer halfAnswered = message(0).put(5000, new byte[SIZE - 5000]);
        messages.check(2, 0, halfAnswered);
        messages.check(2, 1, message(0));
        assertThatThrownBy(() -> messages.check(2, 2, halfAnswered)).hasMessageContaining("byte 5000");
        assertThatThrownBy(() -> messages.check(3, 0, message(1))).hasMessageContaining("wrong data");
    }

    private static ByteBuffer message(int round) {
        return new Messages(0, true, false).fill(ByteBuffer.allocate(SIZE), 0, round);
    }
}
