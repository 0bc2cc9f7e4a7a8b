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

    /** Senders at 10 Gbit/s, of which one is called "odd", send to a sink that can take them all unless an incast is planted. */
    static PlantedLab of(Trouble trouble, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int others = random.nextInt(2, 8);
        boolean pfc = trouble == Trouble.PAUSE_STORM || random.nextBoolean();
        boolean ecn = random.nextBoolean();
        boolean oddLoses = random.nextBoolean();
        String drop = "faults: [\"drop dir=%s rate=" + random.nextInt(1, 4) + "%%\"]";
        String sink = "gbit: " + (trouble == Trouble.INCAST ? 10 : 100)
                + (trouble == Trouble.LOSSY_LINK && !oddLoses ? ", " + drop.formatted("in") : "");
        boolean far = random.nextBoolean();
        String odd = switch (trouble) {
            case SLOW_HOST ->
                far ? "gbit: 10, delay: " + random.nextInt(150, 300) + "us" : "gbit: " + random.nextDouble(1.5, 2.5);
            case LOSSY_LINK -> "gbit: 10" + (oddLoses ? ", " + drop.formatted("out") : "");
            default -> "gbit: 10, delay: " + random.nextInt(1, 6) + "us";
        };
        boolean shallow = trouble == Trouble.SLOW_HOST && far;
        String yaml = """
                version: 1
                switches:
                  s1: {buffer: %s, pfc: %s, ecn: %s}
                hosts:
                  sink: {nics: [{to: s1, %s}]}
                  odd: {nics: [{to: s1, %s}]}
                  sender: {count: %d, nics: [{to: s1, gbit: 10}]}
                flows:
                  - {from: [odd, sender], to: sink, op: %s, size: %dk, qps: %d, priority: 3, timeout: 8%s}
                """.formatted(
                        pfc ? "4MiB" : (128 << random.nextInt(3)) + "KiB",
                        pfc ? "{xoff: 48k}" : "false",
                        ecn,
                        sink,
                        odd,
                        others,
                        new String[] {"write", "send", "read"}[random.nextInt(3)],
                        (shallow ? 4 : 8) << random.nextInt(shallow ? 2 : 4),
                        random.nextInt(1, 3),
                        shallow ? ", depth: 4" : "");
        if (trouble == Trouble.PAUSE_STORM) {
            yaml += "events: [{at: %dus, pause-storm: sink, for: %dus}]\n"
                    .formatted(random.nextInt(300, 2000), random.nextInt(500, 4000));
        }
        boolean atOdd = trouble == Trouble.SLOW_HOST || (trouble == Trouble.LOSSY_LINK && oddLoses);
        // An incast that PFC absorbs without marks leaves no sign on the sink's link.
        boolean hidden = trouble == Trouble.INCAST && pfc && !ecn;
        return new PlantedLab(yaml, atOdd ? "odd" : "sink", !hidden && random.nextBoolean());
    }
}
