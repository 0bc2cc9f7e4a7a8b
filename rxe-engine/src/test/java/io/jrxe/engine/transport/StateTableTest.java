package io.jrxe.engine.transport;

import static io.jrxe.engine.kit.Refusals.assertRefused;
import static io.jrxe.verbs.QpChange.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.kit.End;
import io.jrxe.engine.kit.RawPeer;
import io.jrxe.engine.kit.Setup;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpAttribute;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ResponderResources;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every transition of an RC QP, with every attribute. A refused change changes nothing. */
class StateTableTest {
    private static final String AT_RTS = "qp_access_flags min_rnr_timer";

    /** The required attributes, a bar, and the optional ones. Every state leads to RESET too, and all others to ERR. */
    private static final Map<String, String> TABLE = Map.of(
            "RESET INIT",
            "pkey_index port_num qp_access_flags |",
            "INIT INIT",
            "| pkey_index port_num qp_access_flags",
            "INIT RTR",
            "ah_attr path_mtu dest_qp_num rq_psn max_dest_rd_atomic min_rnr_timer | pkey_index qp_access_flags",
            "RTR RTS",
            "sq_psn timeout retry_cnt rnr_retry max_rd_atomic | " + AT_RTS,
            "RTS RTS",
            "| " + AT_RTS,
            "SQD RTS",
            "| " + AT_RTS,
            "RTS SQD",
            "| en_sqd_async_notify",
            "SQD SQD",
            "| pkey_index port_num ah_attr timeout retry_cnt rnr_retry max_rd_atomic max_dest_rd_atomic " + AT_RTS);

    private static final QpChange VALUES = settings()
            .pkeyIndex(0)
            .port(1)
            .access(Access.REMOTE_READ)
            .addressVector(RawPeer.addressVector())
            .pathMtu(Mtu.MTU_512)
            .destQpNumber(99)
            .rqPsn(11)
            .maxDestRdAtomic(3)
            .minRnrTimer(13)
            .sqPsn(22)
            .timeout(15)
            .retryCount(4)
            .rnrRetry(6)
            .maxRdAtomic(5)
            .notifyWhenDrained();

    private final End end = new RawPeer(Setup.STRICT.link(LinkOptions.defaults().mtu(1500))).end;
    private final QueuePair qp = end.qp;

    static Stream<Arguments> transitions() {
        return Stream.of(QpState.values())
                .filter(from -> from != QpState.SQE) // RC never gets there
                .flatMap(from -> Stream.of(QpState.values()).map(to -> arguments(from, to)));
    }

    @ParameterizedTest
    @MethodSource("transitions")
    void aTransitionNeedsAndTakesExactlyItsAttributes(QpState from, QpState to) {
        boolean always = to == QpState.RESET || (to == QpState.ERR && from != QpState.RESET);
        String row = always ? "|" : TABLE.get(from + " " + to);
        goTo(from);
        if (row == null) {
            assertChangesNothing(QpChange.to(to), "from " + from + " to " + to);
            return;
        }
        for (QpAttribute<?> attribute : VALUES.attributes()) {
            String name = attribute.toString();
            if (required(row).contains(name)) {
                assertChangesNothing(
                        change(
                                to,
                                required(row).stream()
                                        .filter(other -> !other.equals(name))
                                        .toList()),
                        name);
            } else if (!words(row).contains(name)) {
                assertChangesNothing(with(change(to, required(row)), attribute), name);
            }
        }
        for (List<String> names : List.of(required(row), words(row))) {
            goTo(from);
            qp.modify(change(to, names));
            assertThat(qp.state()).isEqualTo(to);
        }
    }

    @Test
    void aQueryReturnsWhatWasSetUntilReset() {
        QpAttributes fresh = qp.query();
        goTo(QpState.RTS);
        QpAttributes set = qp.query();

        assertThat(List.of(
                        set.destQpNumber(),
                        set.rqPsn(),
                        set.maxDestRdAtomic(),
                        set.minRnrTimer(),
                        set.sqPsn(),
                        set.timeout(),
                        set.retryCount(),
                        set.rnrRetry(),
                        set.maxRdAtomic(),
                        set.pathMtu().bytes()))
                .containsExactly(99, 11, 3, 13, 22, 15, 4, 6, 5, 512);
        assertThat(set.access()).containsExactly(Access.REMOTE_READ);
        goTo(QpState.RESET);
        assertThat(qp.query()).isEqualTo(fresh);
    }

    @Test
    void aChangeThatNamesNoStateIsCheckedToo() {
        goTo(QpState.RTS);

        assertChangesNothing(settings().timeout(3), "timeout");
    }

    @Test
    void valuesOutOfRangeAreNamedWithTheirLimit() {
        assertChangesNothing(QpChange.init().port(2), "port_num 2", "1");
        assertChangesNothing(QpChange.init().pkeyIndex(1), "pkey_index 1", "0");
        goTo(QpState.INIT);
        QpChange rtr = change(QpState.RTR, required(TABLE.get("INIT RTR")));
        assertChangesNothing(rtr.destQpNumber(1 << 24), "dest_qp_num 16777216", "16777215");
        assertChangesNothing(rtr.rqPsn(-1), "rq_psn -1");
        assertChangesNothing(rtr.minRnrTimer(32), "min_rnr_timer 32", "31");
        assertChangesNothing(rtr.maxDestRdAtomic(129), "max_dest_rd_atomic 129", "128");
        assertChangesNothing(rtr.maxDestRdAtomic(-1), "max_dest_rd_atomic -1");
        assertChangesNothing(rtr.pathMtu(Mtu.MTU_2048), "path_mtu 2048", "1024");
        assertChangesNothing(rtr.addressVector(AddressVector.to(new Gid(0, 0))), "ah_attr");
        goTo(QpState.RTR);
        QpChange rts = change(QpState.RTS, required(TABLE.get("RTR RTS")));
        assertChangesNothing(rts.sqPsn(1 << 24), "sq_psn 16777216", "16777215");
        assertChangesNothing(rts.timeout(32), "timeout 32", "31");
        assertChangesNothing(rts.retryCount(8), "retry_cnt 8", "7");
        assertChangesNothing(rts.maxRdAtomic(129), "max_rd_atomic 129", "128");
    }

    @ParameterizedTest
    @CsvSource({"RESET", "INIT", "RTR"})
    void sendsAreRefusedBeforeRtsAndReceivesInReset(QpState state) {
        goTo(state);

        assertRefused(() -> end.post(end.send(1, 8)), Errno.EINVAL, state.toString());
        if (state == QpState.RESET) {
            assertRefused(() -> end.postReceives(2, 1, 8), Errno.EINVAL, "RESET");
        } else {
            end.postReceives(2, 1, 8);
            qp.modify(QpChange.to(QpState.ERR));
            assertThat(end.outcomes()).containsExactly("2 WR_FLUSH_ERR");
        }
    }

    private void assertChangesNothing(QpChange change, String... words) {
        QpAttributes before = qp.query();
        ResponderResources ring = qp.responderResources();
        assertRefused(() -> qp.modify(change), Errno.EINVAL, words);
        assertThat(qp.query()).isEqualTo(before);
        assertThat(qp.responderResources()).isEqualTo(ring);
    }

    private void goTo(QpState state) {
        qp.modify(QpChange.to(QpState.RESET));
        for (QpState next : List.of(QpState.INIT, QpState.RTR, QpState.RTS, QpState.SQD, QpState.ERR)) {
            if (qp.state() != state) {
                qp.modify(change(next, required(TABLE.getOrDefault(qp.state() + " " + next, "|"))));
            }
        }
    }

    private static List<String> required(String row) {
        return words(row).subList(0, words(row).indexOf("|"));
    }

    private static List<String> words(String row) {
        return List.of(row.split(" ", -1));
    }

    private static QpChange change(QpState to, List<String> names) {
        QpChange change = QpChange.to(to);
        for (QpAttribute<?> attribute : VALUES.attributes()) {
            change = names.contains(attribute.toString()) ? with(change, attribute) : change;
        }
        return change;
    }

    private static <T> QpChange with(QpChange change, QpAttribute<T> attribute) {
        return change.with(attribute, VALUES.get(attribute).orElseThrow());
    }
}
