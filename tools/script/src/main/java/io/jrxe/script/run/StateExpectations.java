package io.jrxe.script.run;

import io.jrxe.engine.topology.PortCounters;
import io.jrxe.script.syntax.NetworkLayout;
import io.jrxe.script.syntax.Statement;
import io.jrxe.script.syntax.Value;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.ResponderResources;
import io.jrxe.verbs.WrOpcode;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalInt;

/** Expectations on a node's state at this instant, which let no time pass. */
final class StateExpectations {
    private final Declarations declared;

    StateExpectations(Declarations declared) {
        this.declared = declared;
    }

    /** The bytes that a {@code store} or {@code expect memory} is about. */
    ByteBuffer place(Statement line) {
        Value.Term place = line.value(Statement.SUBJECT).term();
        return declared.area(place.base()).slice(place.offset(), line.length("length", Long.BYTES));
    }

    Comparison compare(Statement line) {
        Comparison comparison = new Comparison(declared, line);
        switch (line.form()) {
            case EXPECT_MEMORY -> {
                ByteBuffer bytes = place(line);
                comparison.data(bytes).number("word", line.has("word") ? bytes.getLong(0) : 0);
            }
            case EXPECT_RING -> ring(line, comparison);
            case EXPECT_QP -> qp(line, comparison);
            case EXPECT_PORT -> {
                PortCounters port = declared.network().port(NetworkLayout.partOf(line));
                comparison
                        .number("frames", port.frames())
                        .number("drops", port.drops())
                        .number("marks", port.marks())
                        .number("pauses", port.pauses())
                        .number("queue", port.queueBytes())
                        .number("max_queue", port.maxQueueBytes());
            }
            case EXPECT_SRQ ->
                comparison.number(
                        "limit", declared.sharedQueue(line.subject()).srq().limit());
            default ->
                declared.side(line.subject())
                        .verbs()
                        .device
                        .counters()
                        .forEach((counter, count) -> comparison.number(counter.toString(), count));
        }
        return comparison;
    }

    private void ring(Statement line, Comparison comparison) {
        DeclaredQp endpoint = declared.endpoint(line.subject());
        ResponderResources ring = endpoint.qp().responderResources();
        List<ResponderResources.Slot> slots = ring.slots();
        int firstPsn = endpoint.partner.firstPsn;
        comparison
                .number("slots", ring.capacity())
                .psns("psns", slots.stream().map(ResponderResources.Slot::psn).toList(), firstPsn)
                .psns(
                        "busy",
                        slots.stream()
                                .filter(ResponderResources.Slot::busy)
                                .map(ResponderResources.Slot::psn)
                                .toList(),
                        firstPsn);
        line.find("holds")
                .ifPresent(holds -> comparison.lists(
                        "holds",
                        holds.words(),
                        slots.stream().map(slot -> operation(slot.opcode())).toList()));
    }

    private void qp(Statement line, Comparison comparison) {
        DeclaredQp endpoint = declared.endpoint(line.subject());
        QpAttributes now = endpoint.qp().query();
        comparison
                .word("state", now.state().name())
                .number("mtu", now.pathMtu().bytes())
                .number("ird", now.maxDestRdAtomic())
                .number("ord", now.maxRdAtomic())
                .number("timeout", now.timeout())
                .number("retry_cnt", now.retryCount())
                .number("rnr_retry", now.rnrRetry())
                .number("min_rnr_timer", now.minRnrTimer())
                .number("qkey", OptionalInt.of(now.qkey()))
                .number("sq_psn", now.sqPsn(), endpoint.firstPsn, 0)
                .number("rq_psn", now.rqPsn(), endpoint.partner.firstPsn, 0)
                .number("draining", now.sqDraining() ? 1 : 0);
        line.find("access")
                .ifPresent(access -> comparison.lists(
                        "access",
                        access.words().stream().sorted().toList(),
                        now.access().stream().map(Access::name).sorted().toList()));
    }

    private static String operation(WrOpcode opcode) {
        return switch (opcode) {
            case RDMA_READ -> "READ";
            case ATOMIC_FETCH_AND_ADD -> "FETCH_ADD";
            case ATOMIC_CMP_AND_SWP -> "COMPARE_SWAP";
            default -> opcode.name();
        };
    }
}
