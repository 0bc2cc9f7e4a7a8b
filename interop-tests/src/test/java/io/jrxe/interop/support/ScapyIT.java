package io.jrxe.interop.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.wire.capture.CaptureWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ICRC check is worth something only if it passes other people's frames and can fail. */
class ScapyIT {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"RoCEv2 IPv4", "RoCEv2 IPv6"})
    void passesPublicFramesAndFailsSpoiledOnes(String encapsulation) throws IOException {
        Path capture = folder.resolve("vectors.pcap");
        List<Integer> intact = new ArrayList<>();
        List<Integer> spoiled = new ArrayList<>();
        try (CaptureWriter writer = CaptureWriter.create(capture)) {
            for (IcrcVector vector : IcrcVector.of(encapsulation)) {
                // Nothing, then the ICRC itself, then the last byte that it covers.
                for (int fromEnd : new int[] {0, 1, 5}) {
                    byte[] frame = vector.frame();
                    if (fromEnd > 0) {
                        frame[frame.length - fromEnd] ^= 1;
                    }
                    writer.write(0, frame, frame.length);
                    (fromEnd > 0 ? spoiled : intact).add(intact.size() + spoiled.size() + 1);
                }
            }
        }

        assertThat(intact).isNotEmpty();
        assertThat(Scapy.checkIcrcs(capture)).isEqualTo(new Scapy.Verdicts(intact, spoiled));
        assertThatThrownBy(() -> Scapy.assertIcrcsRight(capture)).hasMessageContaining("wrong ICRC");
    }

    @Test
    void failsACaptureWithNothingToCheck() throws IOException {
        Path capture = folder.resolve("empty.pcap");
        CaptureWriter.create(capture).close();

        assertThatThrownBy(() -> Scapy.assertIcrcsRight(capture)).hasMessageContaining("RoCEv2 frames");
    }
}
