package io.jrxe.cli.perf;

import io.jrxe.cli.device.Session;
import io.jrxe.cli.support.JsonLine;
import io.jrxe.verbs.Mtu;
import java.util.Locale;

/** The result of a run, as the client prints it. */
record PerfResult(TestPlan plan, Mtu mtu, PerfClient load, MeasuredInterval window, Route route, long retransmits) {
    enum Route {
        BATCHED("UDP, batched"),
        SINGLE("UDP, packet by packet"),
        IN_PROCESS("in process");

        private final String words;

        Route(String words) {
            this.words = words;
        }
    }

    void report(Session session) {
        double messagesPerSecond = window.messages() / window.seconds();
        double gigabits = messagesPerSecond * plan.size() * 8 / 1e9;
        JsonLine json = new JsonLine()
                .put("event", "result")
                .put("test", plan.test())
                .put("size", plan.size())
                .put("mtu", mtu.bytes())
                .put("qps", plan.qps())
                .put("post_list", plan.listLength())
                .put("seconds", window.seconds())
                .put("messages", window.messages())
                .put("gbit_s", gigabits)
                .put("msg_s", messagesPerSecond);
        String rate =
                String.format(Locale.ROOT, "%.3f Gbit/s of payload, %.0f messages/s", gigabits, messagesPerSecond);
        if (plan.test() == TestPlan.Test.SEND_LAT) {
            double median = load.halfRoundTripMicros(50);
            double tail = load.halfRoundTripMicros(99);
            json.put("p50_us", median).put("p99_us", tail).put("mean_us", load.meanHalfRoundTripMicros());
            rate = String.format(
                    Locale.ROOT, "half a round trip takes %.2f us at p50 and %.2f us at p99", median, tail);
        } else {
            json.put("slowest_qp_share", load.slowestShare());
        }
        session.report(
                String.format(
                        Locale.ROOT,
                        "%s: %s%n%d messages of %d bytes in %.2f s; MTU %d; QPs: %d; %s; retransmits: %d; data checked",
                        plan.test(),
                        rate,
                        window.messages(),
                        plan.size(),
                        window.seconds(),
                        mtu.bytes(),
                        plan.qps(),
                        route.words,
                        retransmits),
                json.put("sent_packets", load.sentPackets())
                        .put("retransmits", retransmits)
                        .put("batched", route == Route.BATCHED));
    }
}
