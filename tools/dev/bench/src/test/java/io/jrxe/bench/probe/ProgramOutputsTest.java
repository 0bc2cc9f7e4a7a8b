package io.jrxe.bench.probe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProgramOutputsTest {
    private static final String UCX_HEADINGS =
            "iterations,50.0_percentile_lat,avg_lat,overall_lat,avg_bw,overall_bw,avg_mr,overall_mr\n";

    @Test
    void readsTheOverallRateOfUcx() {
        assertThat(ProgramOutputs.ucxMessagesPerSecond(
                        UCX_HEADINGS + "20000,1.282,5.587,5.587,10.92,10.92,170000,178973\n"))
                .isEqualTo(178_973);
    }

    @Test
    void readsTheTransferTimeOfLibfabric() {
        assertThat(ProgramOutputs.libfabricMicroseconds("""
                        bytes   #sent   #ack     total       time     MB/sec    usec/xfer   Mxfers/sec
                        64      1k      =1k      125k        0.03s      3.87      16.53       0.06
                        """)).isEqualTo(16.53);
    }

    @Test
    void readsTheAverageOfPerftestAndNotItsPeak() {
        assertThat(ProgramOutputs.perftestGigabits("""
                         Mtu             : 4096[B]
                        ---------------------------------------------------------------------------------------
                         #bytes     #iterations    BW peak[Gb/sec]    BW average[Gb/sec]   MsgRate[Mpps]
                         65536      30000            9.10               7.86   \t\t   0.014992
                        ---------------------------------------------------------------------------------------
                        """)).isEqualTo(7.86);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "1,1,1,1,1,1,1,inf", "1,1,1,1,1,1,1,0", "1,1,1", "UCX ERROR no device"})
    void anythingElseIsNoFigure(String line) {
        assertThatThrownBy(() -> ProgramOutputs.ucxMessagesPerSecond(UCX_HEADINGS + line))
                .isInstanceOf(NotMeasured.class)
                .hasMessageContaining("overall_mr");
    }

    @Test
    void readsAResultAmongOtherLines() {
        String output = """
                [0.4s][info][jfr,startup] Started recording 1.
                {"event":"served","messages":9}
                {"event":"result","test":"write-bw","msg_s":1.5E6,"sent_packets":200,"retransmits":50}
                """;
        assertThat(ProgramOutputs.perfResult(output))
                .containsEntry("msg_s", 1.5e6)
                .containsEntry("resent_share", 0.25)
                .doesNotContainKeys("messages", "test");
    }

    @Test
    void aMissingResultQuotesTheErrorWithoutItsStack() {
        assertThatThrownBy(() -> ProgramOutputs.result("Exception: wrong data\n\tat Main.main(Main.java:1)\n"))
                .hasMessage("no result in: Exception: wrong data");
    }

    @Test
    void onlyAListenerOnThePortCounts() {
        List<String> sockets = List.of(
                "   0: 0100007F:48B3 00000000:0000 0A 00000000:00000000",
                "   1: 0100007F:48B4 0100007F:9C40 06 00000000:00000000");
        assertThat(ProgramOutputs.isListening(sockets, 0x48B3)).isTrue();
        assertThat(ProgramOutputs.isListening(sockets, 0x48B4)).isFalse();
    }
}
