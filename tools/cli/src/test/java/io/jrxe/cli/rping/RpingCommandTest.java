package io.jrxe.cli.rping;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.cli.Invocation;
import io.jrxe.cli.support.Syntax;
import io.jrxe.engine.UdpFabric;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.cm.Connection;
import io.jrxe.verbs.cm.Listener;
import java.io.IOException;
import java.net.DatagramSocket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RpingCommandTest {
    private static final Duration DEADLINE = Duration.ofSeconds(60);
    private static final String SERVER = "rping -s --bind 127.0.0.1:0 ";
    private static final String CLIENT = "rping -c --bind 127.0.0.1:0 -a 127.0.0.1 ";

    /** Both are from a capture of the stock program. */
    @Test
    void theBytesAreTheStockOnes() {
        ByteBuffer bytes = ByteBuffer.allocate(Advertisement.BYTES);
        new Advertisement(new RemoteAddress(0x55f5_1427_35f0L, 0x122a), 100).writeTo(bytes);
        assertThat(HexFormat.of().formatHex(bytes.array())).isEqualTo("000055f5142735f00000122a00000064");
        assertThat(PingText.fill(ByteBuffer.allocate(76), 0).array())
                .asString(StandardCharsets.US_ASCII)
                .isEqualTo("rdma-ping-0: ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyzABCD\0");
    }

    @ParameterizedTest
    @CsvSource({"-S 23,CDEFGHIJK", "-S 65535 --mtu 256,CDEFGHIJKLM", "-q --profile linux,CDEFGHIJKLM"})
    void twoEndsFinishOnAnyPorts(String flags, String text) {
        try (Invocation server = Invocation.of(SERVER + "-V -v " + flags)) {
            Invocation client = client(server, "-C 3 -Vv " + flags).exits(0);
            assertThat(client.out()).hasLineCount(4).contains("\nping data: rdma-ping-2: " + text, "\n3 pings");
            assertThat(client.err()).isEmpty();
            assertThat(server.exits(0).out()).contains("\nserver ping data: rdma-ping-2: " + text, "\n3 pings");
        }
    }

    @Test
    void everyByteSurvivesLoss() {
        String flags = "-V -S 3000 --mtu 1024 --timeout 15 --cm-timeout 15 --json --trace --seed ";
        try (Invocation server = Invocation.of(SERVER + flags + 1, "--fault", "drop rate=0.02")) {
            Invocation client = client(server, "-C 25 " + flags + 2, "--fault", "drop rate=0.02");
            for (Invocation end : new Invocation[] {client, server}) {
                assertThat(end.exits(0).out()).contains("\"pings\":25,\"checked\":true");
                assertThat(end.err()).contains("drop rate=0.02");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"RC_RDMA_READ_RESPONSE_ONLY,false", "RC_RDMA_WRITE_ONLY,true"})
    void validationNoticesCorruption(String opcode, boolean clientNotices) {
        String flags = "-V -S 4000 --icrc off --seed 1";
        String rule = "corrupt nth=2 opcode=" + opcode;
        try (Invocation server = Invocation.of(SERVER + flags, "--fault", rule)) {
            Invocation client = client(server, "-C 3 " + flags, "--fault", rule).exits(1);
            assertThat((clientNotices ? client : server.exits(1)).err()).contains("wrong data in ping 1");
        }
    }

    @Test
    void aRejectionIsOneLineAndTheServerGoesOn() {
        try (Invocation server = Invocation.of(SERVER)) {
            assertThat(client(server, "-p 7999").exits(1).err()).hasLineCount(1).contains("reason 8");
            client(server, "-C 1").exits(0);
            server.exits(0);
        }
    }

    @Test
    void silenceIsOneLine() throws IOException {
        try (DatagramSocket silent = new DatagramSocket(Syntax.deviceAddress("127.0.0.1:0"))) {
            Invocation client = Invocation.of(
                    CLIENT + "--cm-timeout 12 --cm-retries 1 --timeout 12 --peer-port", silent.getLocalPort());
            assertThat(client.exits(1).err()).hasLineCount(1).contains("REQ");
        }
    }

    @Test
    void aPersistentServerOutlivesAFailure() {
        try (Invocation server = Invocation.of(SERVER + "-P -S 100 -d")) {
            assertThat(client(server, "-S 101").exits(1).err()).contains("the peer disconnected");
            client(server, "-C 2 -V").exits(0);
            server.await("(2 pings)");
            assertThat(server.signal().exits(0).err()).contains("ping has 101 bytes", "ESTABLISHED", "DISCONNECTED");
        }
    }

    @Test
    void aSignalEndsAClientWithoutACount() {
        try (Invocation server = Invocation.of(SERVER + "-P");
                Invocation client = client(server, "-v -V")) {
            client.await("(rdma-ping-60: )");
            assertThat(client.signal().exits(0).out()).contains(" pings, every byte checked");
        }
    }

    @Test
    void aServerThatLeavesEarlyIsAFailure() {
        try (UdpFabric fabric = UdpFabric.bind(Syntax.deviceAddress("127.0.0.1:0"));
                Listener listener = Listener.listen(fabric.device(), 7174);
                Invocation client = Invocation.of(
                        CLIENT + "-C 1 --peer-port", fabric.localAddress().getPort())) {
            QpInit init = QpInit.rc(fabric.device().createCq(32));
            listener.getRequest(fabric.device().allocPd(), init, DEADLINE)
                    .accept()
                    .awaitEstablished(DEADLINE)
                    .disconnect();
            assertThat(client.exits(1).err()).contains("disconnected before the ping was complete");
        }
    }

    /** The client's text is 8 bytes without a NUL. */
    @ParameterizedTest
    @CsvSource({
        "15,8,0,8,a message of 15 bytes",
        "17,8,0,8,RECV failed",
        "16,0,0,8,ping has 0 bytes",
        "16,4294967295,0,8,ping has 4294967295 bytes",
        "16,9,0,8,REM_ACCESS_ERR",
        "16,8,1,8,REM_ACCESS_ERR",
        "16,8,0,7,offers 7 bytes for an answer that has 8",
        "16,8,0,8,"
    })
    void theServerDistrustsItsClient(int messageBytes, long length, int keyError, int sinkLength, String cause) {
        try (Invocation server = Invocation.of(SERVER + "-v");
                UdpFabric fabric = UdpFabric.bind(Syntax.deviceAddress("127.0.0.1:0"))) {
            ProtectionDomain pd = fabric.device().allocPd();
            CompletionQueue answers = fabric.device().createCq(32);
            MemoryRegion text = pd.regMr(
                    ByteBuffer.wrap("\033[2Jtext".getBytes(StandardCharsets.US_ASCII)),
                    Access.LOCAL_WRITE,
                    Access.REMOTE_READ,
                    Access.REMOTE_WRITE);
            Connection client =
                    Connection.to(Syntax.deviceAddress("127.0.0.1:7174"), udpPort(server), pd, QpInit.rc(answers));
            RecvWr receive = RecvWr.of(
                    0, pd.regMr(ByteBuffer.allocate(16), Access.LOCAL_WRITE).sge());
            client.qp().postRecv(List.of(receive, receive));
            client.connect().awaitEstablished(DEADLINE);
            for (long offered : new long[] {length, sinkLength}) {
                ByteBuffer message = ByteBuffer.allocate(17);
                new Advertisement(new RemoteAddress(text.address(), text.rkey() ^ keyError), offered).writeTo(message);
                client.qp().postSend(SendWr.sendInline(0, message.limit(messageBytes)));
            }
            if (cause != null) {
                assertThat(server.exits(1).err()).contains(cause);
            } else {
                assertThat(server.await("ping data: (.*)\\R"))
                        .endsWith("[2Jtext")
                        .doesNotContain("\033");
            }
        }
    }

    private static Invocation client(Invocation server, String flags, Object... more) {
        return Invocation.of(CLIENT + flags + " --peer-port " + udpPort(server), more);
    }

    private static int udpPort(Invocation server) {
        return Integer.parseInt(server.await("at UDP \\S+:(\\d+)\\R"));
    }
}
