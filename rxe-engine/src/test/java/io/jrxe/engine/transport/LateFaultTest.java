package io.jrxe.engine.transport;

import static io.jrxe.verbs.QpChange.settings;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.Profile;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.kit.Pair;
import io.jrxe.engine.kit.Setup;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults in memory that show only after a request has had some effect. */
class LateFaultTest {
    @ParameterizedTest
    @EnumSource
    void anAtomicWithABadLkeyStillChangesTheRemoteWord(Profile profile) {
        Pair pair = Pair.connected(Setup.STRICT.profile(profile));
        pair.b.memory.putLong(0, 41);
        Sge result = new Sge(pair.a.region.address(), Long.BYTES, pair.a.region.lkey() ^ 1);

        pair.run(SendWr.fetchAdd(1, pair.b.region.remote(), 1, result));

        assertThat(pair.a.completions()).extracting(WorkCompletion::status).containsExactly(WcStatus.LOC_PROT_ERR);
        assertThat(pair.b.memory.getLong(0)).isEqualTo(42);
    }

    @ParameterizedTest
    @EnumSource
    void aReadWithTwoBadKeysFailsForTheRemoteOne(Profile profile) {
        Pair pair = Pair.connected(Setup.STRICT.profile(profile));
        Sge target = new Sge(pair.a.region.address(), 8, pair.a.region.lkey() ^ 1);

        pair.run(SendWr.read(1, pair.b.region.remote().plus(-8), target));

        assertThat(pair.a.completions()).extracting(WorkCompletion::status).containsExactly(WcStatus.REM_ACCESS_ERR);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aResponseCannotFillReadOnlyMemory(boolean atomic) {
        Pair pair = Pair.connected();
        Sge readOnly = pair.a.pd.regMr(ByteBuffer.allocate(8)).sge();
        RemoteAddress word = pair.b.region.remote();

        pair.run(atomic ? SendWr.fetchAdd(1, word, 1, readOnly) : SendWr.read(1, word, readOnly));

        assertThat(pair.a.outcomes()).containsExactly("1 LOC_PROT_ERR");
        assertThat(pair.states()).containsExactly(QpState.ERR, QpState.RTS);
    }

    @Test
    void anAtomicsResultCanBeScattered() {
        Pair pair = Pair.connected(Setup.STRICT.queues(init -> init.maxSendSge(3)));
        pair.b.memory.putLong(0, 0x0102_0304_0506_0708L);
        List<Sge> result = List.of(new Sge(0, 0, 0), pair.a.region.sge(100, 3), pair.a.region.sge(200, 5));

        pair.run(SendWr.fetchAdd(1, pair.b.region.remote(), 1, result));

        assertThat(pair.a.bytes(100, 3)).containsExactly(1, 2, 3);
        assertThat(pair.a.bytes(200, 5)).containsExactly(4, 5, 6, 7, 8);
    }

    @ParameterizedTest
    @CsvSource({"STRICT, LOC_PROT_ERR", "LINUX, SUCCESS"})
    void onlyLinuxOverlooksTheUnusedEndOfAReceive(Profile profile, WcStatus status) {
        Pair pair = Pair.connected(Setup.STRICT.profile(profile));
        MemoryRegion small = pair.b.pd.regMr(ByteBuffer.allocate(64), Access.LOCAL_WRITE);
        pair.b.qp.postRecv(RecvWr.of(7, new Sge(small.address(), 65, small.lkey())));

        pair.run(pair.a.send(1, 64));

        assertThat(pair.b.completions()).extracting(WorkCompletion::status).containsExactly(status);
    }

    @ParameterizedTest
    @CsvSource({"STRICT, RETRY_EXC_ERR, RTS", "LINUX, REM_ACCESS_ERR, ERR"})
    void aRepeatedReadOfADeregisteredRegionEndsAndSaysSo(Profile profile, WcStatus status, QpState responder) {
        Pair pair = Pair.connected(Setup.STRICT.profile(profile), settings().retryCount(7), settings());
        MemoryRegion source = pair.b.pd.regMr(ByteBuffer.allocate(64), Access.REMOTE_READ);
        pair.b.device.inject(FaultRule.drop().nth(1));
        pair.a.post(SendWr.read(1, source.remote(), pair.a.region.sge(0, 64)));
        pair.fabric.advance(Duration.ofMillis(1));
        source.close();

        pair.run();

        WorkCompletion completion = pair.a.completions().get(0);
        assertThat(completion.status()).isEqualTo(status);
        assertThat(completion.explanation()).contains("a repeated READ of 64 B", "whose region was deregistered");
        assertThat(pair.b.qp.state()).isEqualTo(responder);
    }
}
