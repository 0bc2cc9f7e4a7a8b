package io.jrxe.script;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.script.recording.Recording;
import org.junit.jupiter.api.Test;

/** Scripts with more than two sides, or with switches. */
class NetworksTest {
    @Test
    void peersPlayThroughASwitch() {
        assertThat(passing("""
                        switch s
                        peer p to=n
                        peer q to=n2
                        node n
                        qp n2 on=n
                        p > n WRITE_ONLY psn=0 ackreq data="p"
                        n > p ACK psn=0
                        q > n2 WRITE_ONLY psn=1 ackreq data="q"
                        n2 > q NAK_SEQUENCE_ERROR psn=0
                        wait 1ms
                        expect port s q frames=1 drops=0
                        """).ladder(20))
                .containsPattern("time us +p +q +n\n")
                .doesNotContain("lost");
    }

    @Test
    void aDatagramMustGoToTheNodeThatTheLineNames() {
        String script = """
                node a type=UD
                node b type=UD qpn=7
                node c type=UD qpn=7 recv=1
                post a SEND to=c
                a > c SEND_ONLY
                expect completion c RECV src_qp=a
                """;
        passing(script);
        assertThat(Script.parse("x", script.replace("a > c", "a > b")).run().report(9))
                .contains("expected: a packet to b", "actual:   one to 10.0.0.3");
    }

    @Test
    void theConnectionManagerJoinsOnlyThePairThatUsesIt() {
        passing("""
                node c to=b2
                node a to=b
                node b
                qp b2 on=b
                post c WRITE data="c"
                listen b
                connect a
                a > b CM_REQ
                accept b
                expect event a ESTABLISHED
                post a READ length=1
                expect completion a READ data="c"
                """);
    }

    @Test
    void aStormHoldsPacketsInTheSwitchAndAFailedCableTakesThePortDown() {
        assertThat(passing("""
                        switch s pfc xoff=2k
                        node a
                        node b
                        storm b
                        wait 5us
                        post a WRITE length=4k
                        expect no completion a
                        expect port s b frames=0 queue=4096..4500
                        heal b
                        expect completion a WRITE
                        fail b
                        expect event b PORT_ERR
                        restore s b
                        expect event b PORT_ACTIVE
                        """).ladder(40))
                .contains("b pause storm began", "PFC: paused on priority 0", "PFC: resumed", "b failed at");
    }

    @Test
    void sixtyNodesSendToOne() {
        StringBuilder declarations = new StringBuilder("switch s pfc buffer=64k\nnode sink type=UD\n");
        StringBuilder posts = new StringBuilder();
        for (int i = 1; i <= 60; i++) {
            declarations.append("node nN\nqp qN on=sink to=nN\n".replace("N", "" + i));
            posts.append("post n" + i + " FETCH_ADD add=" + i + "\n");
        }
        passing(declarations.append(posts) + "wait 1ms\nexpect memory sink word=1830");
    }

    private static Recording passing(String text) {
        Recording run = Script.parse("x", text).run();
        assertThat(run.report(40)).isEmpty();
        return run;
    }
}
