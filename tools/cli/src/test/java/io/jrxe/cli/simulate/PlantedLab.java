package io.jrxe.cli.simulate;

import io.jrxe.analyzer.finding.Code;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * A generated lab with at most one thing wrong.
 *
 * @param host the NIC that the trouble is at
 * @param atSink whether to capture at the sink's port, rather than at every NIC
 */
record PlantedLab(String yaml, String host, boolean atSink) {
    /** What is planted, and the codes that name it. */
    enum Trouble {
        NONE(),
        INCAST(Code.INCAST),
        PAUSE_STORM(Code.PAUSE_STALL),
        LOSSY_LINK(Code.COMMON_LOSS, Code.REQUEST_LOST, Code.RESPONSE_LOST),
        SLOW_HOST(Code.SLOW_FLOW);

        @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable
        final Set<Code> codes;

        Trouble(Code... codes) {
            this.codes = Set.of(codes);
        }
    }

    /**
     * Senders at 10 or 25 Gbit/s, of which one is called "odd", send to a sink that can take them all unless an incast is
     * planted. They are on the sink's switch or one hop away, with or without PFC, ECN and DCQCN.
     */
    static PlantedLab of(Trouble trouble, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        boolean pfc = trouble == Trouble.PAUSE_STORM || random.nextBoolean();
        boolean dcqcn = random.nextBoolean();
        boolean ecn = dcqcn || random.nextBoolean();
        int gbit = random.nextInt(3) == 0 ? 25 : 10;
        boolean oddLoses = trouble == Trouble.LOSSY_LINK && random.nextBoolean();
        boolean far = trouble == Trouble.SLOW_HOST && random.nextBoolean();
        String drop = ", faults: [\"drop dir=%s rate=" + random.nextInt(1, 4) + "%%\"]";
        String nic = "congestion: " + (dcqcn ? "dcqcn" : "none") + ", mtu: " + (random.nextInt(4) == 0 ? 1500 : 9000);
        String sender = nic + ", to: " + (random.nextBoolean() ? "s1" : "s2");
        String sink = nic + ", to: s1, gbit: " + (trouble == Trouble.INCAST ? gbit : 10 * gbit)
                + (trouble == Trouble.LOSSY_LINK && !oddLoses ? drop.formatted("in") : "");
        String odd = sender
                + ", gbit: " + (trouble == Trouble.SLOW_HOST && !far ? random.nextDouble(1.5, 2.5) : gbit)
                + ", delay: " + (far ? random.nextInt(150, 300) : random.nextInt(1, 6)) + "us"
                + (oddLoses ? drop.formatted("out") : "");
        String yaml = """
                version: 1
                switches:
                  s1: &switch {buffer: %s, pfc: %s, ecn: %s}
                  s2: *switch
                links: [{between: [s1, s2], gbit: 400}]
                hosts:
                  sink: {nics: [{%s}]}
                  odd: {nics: [{%s}]}
                  sender: {count: %d, nics: [{%s, gbit: %d}]}
                flows:
                  - {from: [odd, sender], to: sink, op: %s, size: %dk, qps: %d, priority: 3, timeout: 8%s}
                """.formatted(
                        pfc ? "4MiB" : (128 << random.nextInt(3)) + "KiB",
                        pfc ? "{xoff: 48k}" : "false",
                        ecn,
                        sink,
                        odd,
                        random.nextInt(2, 8),
                        sender,
                        gbit,
                        new String[] {"write", "send", "read"}[random.nextInt(3)],
                        (far ? 4 : 8) << random.nextInt(far ? 2 : 4),
                        random.nextInt(1, 3),
                        far ? ", depth: 4" : "");
        if (trouble == Trouble.PAUSE_STORM) {
            yaml += "events: [{at: %dus, pause-storm: sink, for: %dus}]\n"
                    .formatted(random.nextInt(300, 2000), random.nextInt(500, 4000));
        }
        // An incast that PFC absorbs without marks leaves no sign on the sink's link.
        boolean hidden = trouble == Trouble.INCAST && pfc && !ecn;
        return new PlantedLab(
                yaml, trouble == Trouble.SLOW_HOST || oddLoses ? "odd" : "sink", !hidden && random.nextBoolean());
    }
}
