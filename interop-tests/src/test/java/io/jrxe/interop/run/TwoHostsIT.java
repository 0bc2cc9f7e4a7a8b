package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.Running;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two runs in two network namespaces, with a link between them. */
class TwoHostsIT {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final String FAR_ADDRESS = "192.0.2.2";
    private static final int PINGPONG_PORT = 47_592;

    private static final String MOVE_FAR_END = """
            mount -t tmpfs tmpfs /run
            ip netns add far
            ip link set far0 netns far
            ip -n far address add 192.0.2.2/24 dev far0
            ip -n far link set lo up
            ip -n far link set far0 up
            """;

    private static OpenRun near;
    private static OpenRun far;

    @BeforeAll
    static void open() {
        SANDBOX.asRoot("sh", "-ec", MOVE_FAR_END).output();
        near = new OpenRun(SANDBOX, "--bind", Sandbox.ADDRESS);
        far = new OpenRun(
                SANDBOX,
                words -> SANDBOX.asRoot("ip", "netns", "exec", "far", SANDBOX.unprivileged(Sandbox.USER, words)),
                List.of("--bind", FAR_ADDRESS));
    }

    @AfterAll
    static void close() {
        far.close();
        near.close();
    }

    /** Its server binds an id to 127.0.0.1, whatever the device's address is. */
    @ParameterizedTest
    @ValueSource(strings = {"msg", "rdm"})
    void libfabricChecksItsData(String endpoint) {
        RxmCrash.repeatOnce(() -> playPingpong(endpoint));
    }

    private static void playPingpong(String endpoint) {
        Command program = Command.of("fi_pingpong", "-p", "verbs", "-e", endpoint, "-c", "-I", 10, "-S", 65536);
        long before = near.counter("rcvd_pkts");

        try (Running server = near.command(program).start()) {
            SANDBOX.awaitTcpListener(server, PINGPONG_PORT);
            assertThat(far.command(program, Sandbox.ADDRESS).output()).containsPattern("64k +10 +=10 ");
            server.awaitExit().assertSuccess();
        }

        assertThat(near.counter("rcvd_pkts") - before)
                .as("ten messages of 16 packets")
                .isGreaterThan(160);
    }
}
