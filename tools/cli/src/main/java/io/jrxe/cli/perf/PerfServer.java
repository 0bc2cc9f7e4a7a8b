package io.jrxe.cli.perf;

import io.jrxe.cli.support.CommandException;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WorkCompletion;
import java.util.List;
import java.util.stream.IntStream;

/** The server's part: it keeps receives posted, sends each message of a latency test back, and checks what came. */
final class PerfServer {
    private final PerfEndpoint end;
    private final TestPlan plan;
    private final List<List<RecvWr>> receives;
    private final List<SendWr> echoes;
    private final long[] received;
    private final long[] echoed;
    private final long[] acknowledged;

    PerfServer(PerfEndpoint end) {
        this.end = end;
        this.plan = end.plan;
        this.receives = plan.test().sends() ? end.postReceives() : List.of();
        this.echoes = IntStream.range(0, plan.qps())
                .mapToObj(qp -> SendWr.send(qp, end.slot(qp, 0)).signaled())
                .toList();
        this.received = new long[plan.qps()];
        this.echoed = new long[plan.qps()];
        this.acknowledged = new long[plan.qps()];
    }

    void handle(WorkCompletion completion) {
        int qp = (int) completion.wrId();
        boolean isReceive = completion.opcode() == WcOpcode.RECV;
        if (isReceive) {
            end.checkLength(completion);
            received[qp]++;
        } else {
            acknowledged[qp]++;
        }
        if (plan.test() == TestPlan.Test.SEND_LAT
                && echoed[qp] < received[qp]
                && echoed[qp] - acknowledged[qp] < TestPlan.LISTS_IN_FLIGHT) {
            echoed[qp]++;
            end.qps.get(qp).postSend(echoes.get(qp));
        }
        if (isReceive && received[qp] % plan.listLength() == 0) {
            end.qps.get(qp).postRecv(receives.get(qp));
        }
    }

    /** Handles the completions that are there. */
    void drain() {
        for (WorkCompletion next = end.completions.poll(); next != null; next = end.completions.poll()) {
            handle(next);
        }
    }

    /** Fails the command unless what came agrees with the number of lists that the client completed on each QP. */
    void check(long[] lists) {
        drain();
        for (int qp = 0; qp < lists.length; qp++) {
            long sent = lists[qp] * plan.listLength();
            if (plan.test().sends() && received[qp] != sent) {
                throw CommandException.failure(
                        "the client sent " + sent + " messages on a QP, and " + received[qp] + " came");
            }
            if (plan.test() != TestPlan.Test.READ_BW && lists[qp] > 0) {
                end.checkSlots(qp, lists[qp] - 1);
            }
        }
    }
}
