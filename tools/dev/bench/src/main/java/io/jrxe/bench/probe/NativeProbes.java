package io.jrxe.bench.probe;

import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Probes of other people's programs. */
public final class NativeProbes {
    private static final long PILOT_ITERATIONS = 2000;

    private NativeProbes() {}

    public static Probe ucxPut(int size) {
        Invocation ucx = Invocation.of("ucx_perftest").setting("UCX_TLS", "tcp").setting("UCX_NET_DEVICES", "lo");
        return new Probe("ucx-" + size, new Counted((lab, iterations) -> {
            double rate = ProgramOutputs.ucxMessagesPerSecond(lab.runPair(
                    port -> ucx.with("-p", port),
                    port -> ucx.with(Testbed.LOOPBACK, "-p", port, "-t", "ucp_put_bw", "-s", size, "-f", "-v")
                            .with("-n", iterations, "-w", iterations / 10)));
            return Map.of("msg_s", rate, "gbit_s", rate * size * 8 / 1e9);
        }));
    }

    public static Probe rxdPingPong(int size) {
        Invocation pingPong = Invocation.of("fi_pingpong", "-p", "udp;ofi_rxd", "-e", "rdm", "-d", "lo", "-S", size);
        return new Probe("rxd", new Counted((lab, iterations) -> {
            double microseconds = ProgramOutputs.libfabricMicroseconds(lab.runPair(
                    port -> pingPong.with("-I", iterations, "-B", port),
                    port -> pingPong.with("-I", iterations, "-P", port, Testbed.LOOPBACK)));
            return Map.of("mean_us", microseconds, "msg_s", 1e6 / (2 * microseconds));
        }));
    }

    /** Both ends are children of one run, and share its device. */
    public static Probe ibWriteBwShared() {
        return new Probe("ib-write-bw", lab -> {
            int port = Testbed.freePort();
            String program = String.join(" ", ibWriteBw(lab, port));
            // The client tries only once, so it waits for the listener.
            String script = """
            %1$s >/dev/null & server=$!
            until grep -qs ':%2$04X [0:]* 0A ' /proc/net/tcp /proc/net/tcp6; do kill -0 $server || exit 1; sleep 0.05; done
            %1$s %3$s || { kill $server; exit 1; }
            wait $server
            """.formatted(program, port, Testbed.LOOPBACK);
            return gigabits(lab.run(lab.jrxe("ib-write-bw").with("run", "--", "sh", "-c", script)));
        });
    }

    /** A native program knows only UDP port 4791, so each end has a loopback address of its own. */
    public static Probe ibWriteBwOverUdp() {
        return new Probe(
                "ib-write-bw-udp",
                lab -> gigabits(lab.runPair(
                        port -> lab.jrxe("ib-write-bw-server")
                                .with("run", "--bind", "127.0.47.2", "--")
                                .withAll(ibWriteBw(lab, port)),
                        port -> lab.jrxe("ib-write-bw-client")
                                .with("run", "--bind", "127.0.47.1", "--")
                                .withAll(ibWriteBw(lab, port))
                                .with(Testbed.LOOPBACK))));
    }

    /** It measures between two margins, in whole seconds. */
    private static List<String> ibWriteBw(Testbed lab, int port) {
        long margin = Math.max(1, Math.round(lab.times.warmUpSeconds()));
        long duration = 2 * margin + Math.max(1, Math.round(lab.times.seconds()));
        return Invocation.of("ib_write_bw", "-s", 65_536, "-m", 4096, "-x", 1, "-F", "--report_gbits")
                .with("-D", duration, "-f", margin, "-p", port)
                .words();
    }

    private static Map<String, Double> gigabits(String output) {
        return Map.of("gbit_s", ProgramOutputs.perftestGigabits(output));
    }

    /** For a program that takes a count and not a time: a short run first finds the count that fills the time. */
    private static final class Counted implements Function<Testbed, Map<String, Double>> {
        private final BiFunction<Testbed, Long, Map<String, Double>> run;
        private double rate;

        Counted(BiFunction<Testbed, Long, Map<String, Double>> run) {
            this.run = run;
        }

        @Override
        public Map<String, Double> apply(Testbed lab) {
            if (rate == 0) {
                runFor(lab, PILOT_ITERATIONS);
            }
            return runFor(lab, Math.max(100, (long) (rate * lab.times.seconds())));
        }

        private Map<String, Double> runFor(Testbed lab, long iterations) {
            Map<String, Double> figures = run.apply(lab, iterations);
            rate = figures.getOrDefault("msg_s", 0.0);
            return figures;
        }
    }
}
