package io.jrxe.cli.pingpong;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.cli.Invocation;
import io.jrxe.cli.support.Syntax;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpEndpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PingpongCommandTest {
    private static final String PINGPONG = "pingpong --bind 127.0.0.1:0 -c -n 5 --timeout 18 --wait 50 ";

    @Test
    void theGreetingOnPort4791IsTheStockOne() {
        Gid gid = Gid.of(Syntax.deviceAddress("192.0.2.1").getAddress());
        Greeting greeting = Greeting.of(new QpEndpoint(AddressVector.to(gid), 17, 0xabcdef, Mtu.MTU_1024));
        assertThat(greeting.toBytes())
                .asString(StandardCharsets.US_ASCII)
                .isEqualTo("0000:000011:abcdef:00000000000000000000ffffc0000201\0");
        assertThat(Greeting.parse(ByteBuffer.wrap(greeting.toBytes()))).isEqualTo(greeting);
    }

    @ParameterizedTest
    @CsvSource({
        "-s 4096,40960",
        "-s 0 -r 1,0",
        "-s 1 -g 1 -d rxe7 -i 1 -l 0 -N --type rc,10",
        "-e -s 10001 -m 256,100010",
        "--type uc,40960",
        "--type UC -e -s 2500 -r 1,25000",
        "--type ud,10240",
        "--type ud -s 0 -r 1,0",
        "--type ud -e -s 4096,40960",
        "--type srq,40960",
        "--type srq -e -q 2 -r 2 -s 3001,30010",
        "--type srq -q 255 -s 1,10"
    })
    void twoEndsFinishOnAnyPorts(String flags, int bytes) {
        try (Invocation server = Invocation.of(PINGPONG + "--linger 0.1 -p 0 " + flags)) {
            Invocation client = Invocation.of(PINGPONG + "--linger 0.1 " + flags, "-p", server.tcpPort(), "127.0.0.1");
            for (Invocation end : List.of(client.exits(0), server.exits(0))) {
                assertThat(end.out())
                        .containsSubsequence(
                                "  local address:  LID",
                                "  remote address: LID",
                                "\n" + bytes + " bytes in",
                                "\n5 iters in");
                assertThat(end.err()).doesNotContain("warning");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"uc,UC_SEND_MIDDLE,5", "ud,UD_SEND_ONLY,3"})
    void aLostUnreliableMessageIsAFailure(String type, String opcode, int nth) {
        String common = "pingpong --bind 127.0.0.1:0 --type " + type;
        try (Invocation server = Invocation.of(common + " -p 0 --wait 60");
                Invocation client = Invocation.of(
                        common + " --wait 2 127.0.0.1 -p " + server.tcpPort(),
                        "--fault",
                        "drop opcode=" + opcode + " nth=" + nth)) {
            assertThat(client.exits(1).err()).containsPattern("message [1-3] did not come .* never sends again");
            assertThat(client.out()).doesNotContain("iters in");
        }
    }

    @Test
    void sharedReceivesKeepMessagesApartDespiteLoss() {
        String common = "pingpong --bind 127.0.0.1:0 --type srq -c -q 8 -r 8 -n 200 --timeout 15 --json --seed 1 ";
        try (Invocation server = Invocation.of(common + "--linger 60 -p 0");
                Invocation client = Invocation.of(
                        common + "--linger 0 127.0.0.1 -p " + server.tcpPort(),
                        "--fault",
                        "drop opcode=RC_SEND_MIDDLE rate=0.03")) {
            assertThat(client.exits(0).out()).containsPattern("\"retransmits\":[1-9]");
            server.await("(\"result\")");
            server.signal().exits(0);
        }
    }

    @Test
    void unequalNumbersOfQpsAreNamed() {
        try (Invocation server = Invocation.of(PINGPONG + "--type srq -p 0")) {
            Invocation.of(PINGPONG + "--type srq -q 3 127.0.0.1 -p", server.tcpPort())
                    .exits(1);
            assertThat(server.exits(1).err()).contains("the peer has 3 QPs, not 16");
        }
    }

    @Test
    void itLingersForAPeerWhoseLastAcknowledgementWasLost() {
        String once = "pingpong --bind 127.0.0.1:0 -n 1 -s 8 --json --timeout 15 ";
        try (Invocation server = Invocation.of(once + "--linger 0 -p 0");
                Invocation client = Invocation.of(
                        once + "--linger 60 127.0.0.1 -p " + server.tcpPort(),
                        "--fault",
                        "drop opcode=RC_ACKNOWLEDGE nth=1")) {
            assertThat(server.exits(0).out()).containsPattern("\"retransmits\":[1-9]");
            client.await("(\"result\")");
            client.signal().exits(0);
        }
    }

    @Test
    void checkingNoticesCorruption() {
        try (Invocation server = Invocation.of(PINGPONG + "-m 4096 -p 0 --icrc off");
                Invocation client = Invocation.of(
                        PINGPONG + "-m 4096 --seed 1 127.0.0.1 -p " + server.tcpPort(),
                        "--fault",
                        "corrupt opcode=RC_SEND_ONLY nth=3")) {
            assertThat(server.exits(1).err()).contains("wrong data in message 3");
            client.signal().exits(1);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "0000:000011:000001:00000000000000000000000000000000,start it with -g",
        "0000:000011:000001:00000000000000000000ffff00000000,does not name one device",
        "0000:000011:000001:00000000000000000000000000000001,another IP version",
        "0000:000011:000001:0000000000000000000zffff7f000001,not a pingpong program",
        "0000:,closed the TCP connection"
    })
    void aBadGreetingEndsTheServerButAProbeDoesNot(String greeting, String cause) throws IOException {
        try (Invocation server = Invocation.of(PINGPONG + "-p 0")) {
            InetAddress host = Syntax.deviceAddress("127.0.0.1").getAddress();
            new Socket(host, server.tcpPort()).close();
            try (Socket client = new Socket(host, server.tcpPort())) {
                client.getOutputStream().write((greeting + "\0").getBytes(StandardCharsets.US_ASCII));
            }
            assertThat(server.exits(1).err()).contains(cause);
        }
    }

    @Test
    void aSignalEndsTheWaitForAClient() {
        Invocation server = Invocation.of(PINGPONG + "-p 0");
        server.tcpPort();
        assertThat(server.signal().exits(1).err()).contains("on TCP 127.0.0.1:", "stopped by a signal");
    }
}
