package io.jrxe.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CodesTest {
    @Test
    void creditCodesRoundDown() {
        int[] credits = {
            0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096,
            6144, 8192, 12288, 16384, 24576, 32768
        };
        for (int code = 0; code < credits.length; code++) {
            assertThat(Syndrome.credits(code)).isEqualTo(credits[code]);
            assertThat(Syndrome.ack(credits[code])).isEqualTo(code);
            assertThat(Syndrome.ack(code == 30 ? 1 << 20 : credits[code + 1] - 1))
                    .isEqualTo(code);
        }
    }

    @Test
    void rnrCodesGiveTheSpecifiedWaits() {
        double[] millis = {
            655.36, 0.01, 0.02, 0.03, 0.04, 0.06, 0.08, 0.12, 0.16, 0.24, 0.32, 0.48, 0.64, 0.96, 1.28, 1.92, 2.56,
            3.84, 5.12, 7.68, 10.24, 15.36, 20.48, 30.72, 40.96, 61.44, 81.92, 122.88, 163.84, 245.76, 327.68, 491.52
        };
        for (int code = 0; code < millis.length; code++) {
            assertThat(Timeouts.rnrWaitNanos(code)).isEqualTo(Math.round(millis[code] * 1e6));
        }
        assertThat(Timeouts.describe(Timeouts.ackTimeoutNanos(14))).isEqualTo("67.109 ms");
    }

    @Test
    void syndromesOutsideTheThreeRangesAreReserved() {
        assertThat(IntStream.of(0x1F, 0x20, 0x3F, 0x40, 0x60, 0x64, 0x65, 0x80)
                        .mapToObj(s -> Syndrome.kind(s).name()))
                .containsExactly("ACK", "RNR_NAK", "RNR_NAK", "RESERVED", "NAK", "NAK", "RESERVED", "RESERVED");
    }

    @Test
    void halfTheSequenceSpaceIsAheadAcrossTheWrap() {
        int expected = 0xFF_FFFE;
        assertThat(Psn.classify(expected, expected)).isEqualTo(Psn.Order.EXPECTED);
        assertThat(Psn.classify(1, expected)).isEqualTo(Psn.Order.AHEAD);
        assertThat(Psn.classify(0x7F_FFFE, expected)).isEqualTo(Psn.Order.AHEAD);
        assertThat(Psn.classify(0x7F_FFFF, expected)).isEqualTo(Psn.Order.DUPLICATE);
        assertThat(Psn.atOrAfter(expected, 1)).isEqualTo(0x100_0001);
        assertThat(Psn.atOrBefore(0x100_0001, expected)).isEqualTo(expected);
        assertThat(Psn.packets(1L << 31, 256)).isEqualTo(Psn.WINDOW);
    }

    @Test
    void addressesPrintInTheirShortForm() throws UnknownHostException {
        for (String text : List.of("192.0.2.11", "::1", "fd00:4791::11", "1:0:0:2::3", "1:0:2:3:4:5:6:7", "fe80::")) {
            assertThat(IpAddress.of(InetAddress.getByName(text))).hasToString(text);
        }
    }
}
