package io.jrxe.cli.perf;

import io.jrxe.cli.support.CommandException;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WorkCompletion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/** The client's part. It builds its work requests beforehand and then only posts them again. */
final class PerfClient {
    private final PerfEndpoint end;
    private final TestPlan plan;
    private final Supplier<WorkCompletion> next;

    /** By QP, and then by variant. Only the last request of a list is signaled, and its id is the QP's index. */
    private final List<List<List<SendWr>>> requests;

    private final long[] posted;
    private final long[] measured;
    private final Histogram roundTripNanos = new Histogram(3);

    /** @param next waits for the end's next completion, which is a success */
    PerfClient(PerfEndpoint end, ConnectionInfo server, Supplier<WorkCompletion> next) {
        this.end = end;
        this.plan = end.plan;
        this.next = next;
        this.posted = new long[plan.qps()];
        this.measured = new long[plan.qps()];
        this.requests = IntStream.range(0, plan.qps())
                .mapToObj(qp -> IntStream.range(0, TestPlan.VARIANTS)
                        .mapToObj(variant -> list(server, qp, variant))
                        .toList())
                .toList();
    }

    /** Runs until the window is over and all that was posted has completed. */
    MeasuredInterval run(Duration warmUp, Duration length) {
        MeasuredInterval window = new MeasuredInterval(System.nanoTime(), warmUp, length);
        if (plan.test() == TestPlan.Test.SEND_LAT) {
            bounce(window);
        } else {
            stream(window);
        }
        return window;
    }

    /** The lists completed on each QP. */
    long[] lists() {
        return posted.clone();
    }

    long sentPackets() {
        return end.device.counter(Counter.SENT_PKTS);
    }

    double halfRoundTripMicros(double percentile) {
        return roundTripNanos.getValueAtPercentile(percentile) / 2e3;
    }

    double meanHalfRoundTripMicros() {
        return roundTripNanos.getMean() / 2e3;
    }

    /** What the slowest QP of a bandwidth test completed while it was measured, as a share of the mean. */
    double slowestShare() {
        LongSummaryStatistics lists = Arrays.stream(measured).summaryStatistics();
        return lists.getMin() / lists.getAverage();
    }

    private void stream(MeasuredInterval window) {
        int outstanding = TestPlan.LISTS_IN_FLIGHT * plan.qps();
        for (int i = 0; i < outstanding; i++) {
            post(i % plan.qps());
        }
        while (outstanding > 0) {
            int qp = (int) next.get().wrId();
            if (window.record(System.nanoTime(), plan.listLength())) {
                measured[qp]++;
            }
            if (window.isOver()) {
                outstanding--;
            } else {
                post(qp);
            }
        }
        for (int qp = 0; plan.test() == TestPlan.Test.READ_BW && qp < plan.qps(); qp++) {
            end.checkSlots(qp, posted[qp] - 1);
        }
    }

    private void bounce(MeasuredInterval window) {
        List<List<RecvWr>> receives = end.postReceives();
        int unacknowledged = 0;
        for (int qp = 0; !window.isOver(); qp = (qp + 1) % plan.qps()) {
            long start = System.nanoTime();
            post(qp);
            unacknowledged++;
            WorkCompletion completion = next.get();
            for (; completion.opcode() != WcOpcode.RECV; completion = next.get()) {
                unacknowledged--;
            }
            long now = System.nanoTime();
            if (window.record(now, 1)) {
                roundTripNanos.recordValue(now - start);
            }
            end.checkLength(completion);
            end.checkSlots(qp, posted[qp] - 1);
            end.qps.get(qp).postRecv(receives.get(qp));
            for (int most = window.isOver() ? 0 : TestPlan.LISTS_IN_FLIGHT - 1;
                    unacknowledged > most;
                    unacknowledged--) {
                if (next.get().opcode() == WcOpcode.RECV) {
                    throw CommandException.failure("the server sent a message that answers none of ours");
                }
            }
        }
    }

    private void post(int qp) {
        end.qps.get(qp).postSend(requests.get(qp).get((int) (posted[qp]++ % TestPlan.VARIANTS)));
    }

    private List<SendWr> list(ConnectionInfo server, int qp, int variant) {
        List<SendWr> list = new ArrayList<>();
        for (int place = 0; place < plan.listLength(); place++) {
            SendWr request = switch (plan.test()) {
                case WRITE_BW ->
                    SendWr.write(qp, server.slots().plus(plan.slotOffset(qp, place)), end.message(variant, place));
                case READ_BW ->
                    SendWr.read(qp, server.source().plus(plan.sourceOffset(variant, place)), end.slot(qp, place));
                case SEND_BW, SEND_LAT -> SendWr.send(qp, end.message(variant, place));
            };
            list.add(place == plan.listLength() - 1 ? request.signaled() : request);
        }
        return List.copyOf(list);
    }
}
