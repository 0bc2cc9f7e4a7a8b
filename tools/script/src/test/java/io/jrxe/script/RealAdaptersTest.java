package io.jrxe.script;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.script.run.RunOptions;
import org.junit.jupiter.api.Test;

/** The fields of a node that make it like a real adapter. Each script must fail on a plain node. */
class RealAdaptersTest {
    private static void assertPassesOnlyWith(String setting, String text) {
        Script script = Script.parse("test", text);

        assertThat(script.run(RunOptions.defaults().set(setting)).passed()).isTrue();
        assertThat(script.run(RunOptions.defaults()).passed()).isFalse();
    }

    @Test
    void bothEndsDefaultToTheDepthThatTheSmallerAdapterAllows() {
        assertPassesOnlyWith("b.like=e810", """
                node a
                node b
                expect qp a ird=16 ord=8
                expect qp b ird=8 ord=8
                """);
    }

    @Test
    void anE810RefusesAtomics() {
        assertPassesOnlyWith("like=e810", """
                peer a
                node b
                a > b FETCH_ADD psn=0
                b > a NAK_INVALID_REQUEST psn=0
                """);
    }

    @Test
    void aConnectxFacingAScriptedPeerRefusesAWriteAtItsFirstBadPacket() {
        assertPassesOnlyWith("profile=connectx", """
                peer a
                node b size=2k
                a > b WRITE_FIRST psn=0 length=3k
                a > b WRITE_MIDDLE psn=1
                a > b WRITE_LAST psn=2 payload=1k ackreq
                b > a NAK_REMOTE_ACCESS_ERROR psn=2
                """);
    }
}
