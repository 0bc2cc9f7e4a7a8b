package io.jrxe.uverbs.verbs;

import static io.jrxe.uverbs.kit.Verbs.command;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.engine.Profile;
import io.jrxe.uverbs.abi.QpMask;
import io.jrxe.uverbs.daemon.StandInHost;
import io.jrxe.uverbs.kit.CStruct;
import io.jrxe.uverbs.kit.Loopback;
import io.jrxe.uverbs.kit.Verbs;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What Linux lets pass and should not. The differential suite has the errnos; these are the warnings and effects. */
class QpModificationTest {
    @TempDir
    Path folder;

    private StandInHost host;
    private Loopback client;

    private void connect(Profile profile) {
        host = new StandInHost(folder, profile);
        client = new Loopback(host, 1, Verbs.RC);
        host.lines.clear();
    }

    private void modify(QpMask attribute, String field, long value) {
        client.verbs.run(command("modify_qp")
                .set("qp_handle", client.requester.handle())
                .set("attr_mask", attribute.bit())
                .set(field, value));
    }

    private CStruct query() {
        return client.verbs.run(command("query_qp").set("qp_handle", client.requester.handle()));
    }

    @ParameterizedTest
    @EnumSource
    void aValueBeyondItsFieldIsAcceptedWithAWarningAndReadsBackAsGiven(Profile profile) {
        connect(profile);

        modify(QpMask.MIN_RNR_TIMER, "min_rnr_timer", 33);

        assertThat(host.lines).singleElement().asString().contains("min_rnr_timer 33 is out of range, and acts as 1");
        assertThat(query().get("min_rnr_timer")).isEqualTo(33);
    }

    @Test
    void underLinuxAChangeWithoutAStateSkipsTheTableAndTakesEffect() {
        connect(Profile.LINUX);

        modify(QpMask.DEST_QPN, "dest_qp_num", 999);
        client.transfer(1, Verbs.WRITE, 8);

        assertThat(host.lines).singleElement().asString().contains("warning", "RTS -> RTS does not take dest_qp_num");
        assertThat(Loopback.outcomes(client.cq))
                .as("the WRITE has gone to no QP")
                .isEmpty();
    }

    @Test
    void workInProgressKeepsItsPsns() {
        connect(Profile.LINUX);
        client.transfer(1, Verbs.SEND, 8); // no receive awaits it

        assertThatThrownBy(() -> modify(QpMask.SQ_PSN, "sq_psn", 5)).hasMessage("EBUSY");
        modify(QpMask.TIMEOUT, "timeout", 20);

        client.verbs.postReceive(client.responder.receives(), 2, client.far, 8);
        host.pass(Duration.ofMillis(10));
        assertThat(Loopback.outcomes(client.cq)).containsExactly("2 0", "1 0");
    }

    @Test
    void aSoundChangeWithoutAStateDrawsNoWarning() {
        connect(Profile.LINUX);

        modify(QpMask.ACCESS_FLAGS, "qp_access_flags", 0);

        assertThat(host.lines).isEmpty();
    }
}
