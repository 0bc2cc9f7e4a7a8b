package io.jrxe.interop.kernel;

import static io.jrxe.engine.Profile.LINUX;
import static io.jrxe.engine.Profile.STRICT;
import static io.jrxe.interop.support.IpVersion.IPV4;
import static io.jrxe.interop.support.IpVersion.IPV6;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.KernelLab;
import io.jrxe.interop.support.KernelLabExtension;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every RC operation between jrxe and the kernel, with each as the requester. */
@ExtendWith(KernelLabExtension.class)
class OperationsIT {
    /** Any two values of IP version, MTU, profile and offload meet in some row. */
    static Stream<Setup> paths() {
        return Stream.of(Side.values())
                .flatMap(side -> Stream.of(
                        new Setup(side, IPV4, 256, STRICT, true),
                        new Setup(side, IPV6, 256, LINUX, false),
                        new Setup(side, IPV4, 1024, LINUX, true),
                        new Setup(side, IPV6, 1024, STRICT, false),
                        new Setup(side, IPV4, 4096, STRICT, false),
                        new Setup(side, IPV6, 4096, LINUX, true)));
    }

    static Stream<Setup> fastPaths() {
        return Stream.of(Side.values())
                .flatMap(side ->
                        Stream.of(new Setup(side, IPV4, 4096, STRICT, true), new Setup(side, IPV6, 1024, LINUX, true)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("paths")
    void movesMessagesAroundTheMtu(Setup setup, KernelLab lab) throws IOException {
        int mtu = setup.mtu();
        try (Connection connection = new Connection(lab, setup)) {
            connection.connect("", "");
            for (int length : new int[] {5 * mtu + 2, 0, 1, mtu - 1, mtu, mtu + 1, 2 * mtu}) {
                for (Operation operation : Operation.values()) {
                    connection.transfer(operation, length);
                }
            }
            assertThat(connection.jrxe.counter("drop_bad_icrc")).isZero();
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("fastPaths")
    void movesSeveralMebibytes(Setup setup, KernelLab lab) throws IOException {
        try (Connection connection = new Connection(lab, setup)) {
            connection.connect("", "");
            connection.transfer(Operation.READ, (3 << 20) + 1);
            connection.transfer(Operation.WRITE, (3 << 20) + 2);
            connection.transfer(Operation.SEND_WITH_IMMEDIATE, (3 << 20) + 3);
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("fastPaths")
    void runsAtomics(Setup setup, KernelLab lab) throws IOException {
        long start = 0xF1F2_F3F4_F5F6_F7F8L;
        long swap = 0x0102_0304_FFFF_FFFFL;
        long add = 0x1000_0000_0000_0001L;
        try (Connection connection = new Connection(lab, setup)) {
            connection.connect("ord=4", "ird=4");
            String word = connection.remote(16);
            connection.responder.ask("word offset=16 value=0x%x", start);

            connection.requester.ask("compare_swap offset=0 compare=1 swap=2 %s", word);
            connection.requester.ask("compare_swap offset=8 compare=0x%x swap=0x%x %s", start, swap, word);
            connection.requester.ask("fetch_add offset=16 add=0x%x count=2 %s", add, word);

            long[] originals = {start, start, swap, swap + add};
            for (int i = 0; i < originals.length; i++) {
                assertThat(connection.requester.awaitSuccess("send").text("opcode"))
                        .isEqualTo(i < 2 ? "COMP_SWAP" : "FETCH_ADD");
                assertThat(connection.requester.word(8L * i)).isEqualTo(originals[i]);
            }
            assertThat(connection.responder.word(16)).isEqualTo(swap + 2 * add);
        }
    }
}
