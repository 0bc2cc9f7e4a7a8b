package io.jrxe.properties.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.finding.Code;
import io.jrxe.analyzer.finding.Finding;
import io.jrxe.analyzer.finding.Severity;
import io.jrxe.analyzer.summary.DirectionSummary;
import io.jrxe.analyzer.summary.Message;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.analyzer.summary.RequestTotals;
import io.jrxe.analyzer.transport.state.SerialDistance;
import io.jrxe.wire.Operation;
import io.jrxe.wire.Syndrome;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** The analyzer shares no transport code with the engine, so each is a check on the other. */
class AnalyzerJudgesEngineTest {
    private static final Set<Code> LOSSES = Set.of(Code.REQUEST_LOST, Code.RESPONSE_LOST, Code.TIMEOUT);

    @Property(tries = 100, shrinking = ShrinkingMode.OFF)
    void healthyTrafficHasNoFindingAndEveryMessageIsRebuilt(@ForAll long seed) {
        Workload workload = Workload.of(seed, false);
        Run run = new Run(workload);
        long bytes = workload.steps().stream()
                .mapToLong(step -> step.opcode().name().startsWith("ATOMIC") ? 8 : step.length())
                .sum();
        for (int device = 0; device < 2; device++) {
            for (Report report : List.of(run.analyzeAt(device), run.analyzeBothEndsFrom(device))) {
                List<RequestTotals> work = report.connections().stream()
                        .flatMap(each -> each.directions().stream())
                        .map(DirectionSummary::work)
                        .toList();
                String port = run.describe(device);
                assertThat(report.findings()).as(port).isEmpty();
                assertThat(report.connections()).as(port).hasSize((int) workload.connectionsUsed());
                assertThat(work.stream()
                                .mapToLong(each -> each.outcomes().getOrDefault(Message.Status.COMPLETED, 0L))
                                .sum())
                        .as(port)
                        .isEqualTo(workload.steps().size());
                assertThat(work.stream().mapToLong(RequestTotals::bytes).sum())
                        .as(port)
                        .isEqualTo(bytes);
                assertThat(work)
                        .as(port)
                        .allMatch(each -> each.peakOutstanding() <= workload.depth() && each.resends() == 0);
            }
        }
    }

    @Property(tries = 100, shrinking = ShrinkingMode.OFF)
    void everyWaitForAReceiveIsNamedAndNothingElse(@ForAll long seed) {
        Run run = new Run(Workload.of(seed, true));
        for (int device = 0; device < 2; device++) {
            Set<Integer> refused = psnsOf(run, device, seen -> Syndrome.kind(seen.syndrome()) == Syndrome.Kind.RNR_NAK);
            for (Report report : List.of(run.analyzeAt(device), run.analyzeBothEndsFrom(device))) {
                List<Finding> findings = withoutQuirks(report);
                assertThat(findings)
                        .as(run.describe(device))
                        .allMatch(
                                each -> each.code() == Code.RECEIVER_NOT_READY && each.severity() == Severity.WARNING);
                assertThat(findings.stream()
                                .flatMap(each -> each.psns().stream())
                                .collect(Collectors.toSet()))
                        .as(run.describe(device))
                        .isEqualTo(refused);
            }
        }
    }

    @Property(tries = 100, shrinking = ShrinkingMode.OFF)
    void anAccessFaultIsTheOnlyError(@ForAll long seed) {
        Run run = new Run(Workload.of(seed, false).withAccessFault());
        for (int device = 0; device < 2; device++) {
            Set<Integer> refused = psnsOf(run, device, seen -> seen.syndrome() == Syndrome.REMOTE_ACCESS_ERROR);
            assertThat(refused).hasSize(1);
            assertThat(withoutQuirks(run.analyzeAt(device)))
                    .as(run.describe(device))
                    .singleElement()
                    .satisfies(finding -> {
                        assertThat(finding.code()).isEqualTo(Code.REMOTE_ACCESS_ERROR);
                        assertThat(finding.severity()).isEqualTo(Severity.ERROR);
                        assertThat(refused).contains(finding.psn());
                    });
        }
    }

    @Property(tries = 250, shrinking = ShrinkingMode.OFF)
    void bothEndsNameASingleLoss(@ForAll long seed) {
        SingleLoss loss = SingleLoss.of(seed, seed % 3 == 0);
        for (int device = 0; device < 2; device++) {
            List<Finding> findings = withoutQuirks(loss.run.analyzeBothEndsFrom(device)).stream()
                    .filter(each -> each.code() != Code.RECEIVER_NOT_READY)
                    .toList();
            assertThat(findings).as(loss.describe(device)).singleElement().satisfies(finding -> {
                assertThat(finding.code()).isEqualTo(loss.code());
                assertThat(finding.psns()).containsExactly(loss.packet.psn());
            });
        }
    }

    @Property(tries = 250, shrinking = ShrinkingMode.OFF)
    void oneEndNamesASingleLossThatDrewANakOrAResend(@ForAll long seed) {
        SingleLoss loss = SingleLoss.of(seed, false);
        for (int device = 0; device < 2; device++) {
            Report report = loss.run.analyzeAt(device);
            // A run of one round whose answer was lost looks just like two captures merged, so the loss is a note.
            boolean inDoubt = report.warnings().stream().anyMatch(warning -> warning.contains("cannot tell whether"));
            List<Finding> findings = withoutQuirks(report).stream()
                    .filter(each -> each.severity() != Severity.NOTE || (inDoubt && LOSSES.contains(each.code())))
                    .toList();
            if (showsRecovery(loss.run.ports.get(device))) {
                assertThat(findings).as(loss.describe(device)).singleElement().satisfies(finding -> {
                    assertThat(finding.code()).isIn(loss.code(), Code.TIMEOUT);
                    assertThat(finding.count()).isOne();
                    assertThat(Math.abs(SerialDistance.between(finding.psn(), loss.packet.psn())))
                            .isLessThanOrEqualTo(finding.code() == Code.TIMEOUT ? 200 : 0);
                });
            } else {
                assertThat(findings).as(loss.describe(device)).isEmpty();
            }
        }
    }

    @Property(tries = 200, shrinking = ShrinkingMode.OFF)
    void noFaultOfTheNetworkMakesTheEngineBreakARule(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<String> rules = Stream.of(
                        "drop rate=0.06",
                        "duplicate rate=0.05",
                        "reorder rate=0.05",
                        "delay rate=0.05 by=150us",
                        "corrupt rate=0.02",
                        "ecn rate=0.1")
                .filter(rule -> random.nextInt(3) == 0)
                .toList();
        Run run = new Run(Workload.of(seed, random.nextInt(3) == 0), rules, rules);
        Set<Code> explainable = new HashSet<>(LOSSES);
        explainable.addAll(Set.of(
                Code.RECEIVER_NOT_READY,
                Code.UNANSWERED,
                Code.BAD_ICRC,
                Code.CONGESTION,
                Code.CAPTURE_GAP,
                Code.COMMON_LOSS,
                Code.ECN_UNANSWERED,
                Code.SLOW_FLOW));
        for (int device = 0; device < 2; device++) {
            for (Report report : List.of(run.analyzeAt(device), run.analyzeBothEndsFrom(device))) {
                assertThat(withoutQuirks(report))
                        .as("%s %s", rules, run.describe(device))
                        .allMatch(each -> explainable.contains(each.code()));
            }
        }
    }

    /** Rare runs: delayed packets that look like early resends, copies out of order, damaged headers, and memory that changes under a resend. */
    @Example
    void theHardestKnownRunsAreJudgedRightly() {
        LongStream.of(49, 225, 331, 430, 521, 527, 643, 841, 1726, 3458, 11343, 11930)
                .forEach(this::noFaultOfTheNetworkMakesTheEngineBreakARule);
        everyWaitForAReceiveIsNamedAndNothingElse(442);
    }

    /** A run in which one packet, any one, is dropped. */
    private record SingleLoss(Run run, Run.Seen packet) {
        static SingleLoss of(long seed, boolean lateReceives) {
            Workload workload = Workload.of(seed, lateReceives);
            SplittableRandom random = new SplittableRandom(~seed);
            int device = random.nextInt(2);
            int index = random.nextInt(new Run(workload).sentBy(device).size());
            List<String> drop = List.of("drop nth=" + (index + 1));
            Run run = new Run(workload, device == 0 ? drop : List.of(), device == 1 ? drop : List.of());
            assertThat(run.ports.get(1 - device).stream().filter(seen -> !seen.sent()))
                    .hasSize(run.sentBy(device).size() - 1);
            return new SingleLoss(run, run.sentBy(device).get(index));
        }

        Code code() {
            return packet.isResponse() ? Code.RESPONSE_LOST : Code.REQUEST_LOST;
        }

        String describe(int device) {
            return "lost at " + packet.nanos() + ": " + packet.datagram() + "\n" + run.describe(device);
        }
    }

    /** Whether a port saw a sequence NAK, or a requester go back. */
    private static boolean showsRecovery(List<Run.Seen> port) {
        Map<List<Object>, Integer> latest = new HashMap<>();
        for (Run.Seen seen : port) {
            Integer before = seen.isResponse()
                    ? null
                    : latest.put(List.of(seen.sent(), seen.view().bth().destinationQp()), seen.psn());
            if (seen.syndrome() == Syndrome.PSN_SEQUENCE_ERROR
                    || (before != null
                            && (SerialDistance.between(before, seen.psn()) <= 0 || resumesRead(port, seen)))) {
                return true;
            }
        }
        return false;
    }

    /** Every READ of a workload starts at the region's base, so one that does not is a resumed one. */
    private static boolean resumesRead(List<Run.Seen> port, Run.Seen request) {
        return isRead(request)
                && port.stream()
                        .anyMatch(other -> isRead(other)
                                && other.sent() == request.sent()
                                && other.view().reth().virtualAddress()
                                        < request.view().reth().virtualAddress());
    }

    private static boolean isRead(Run.Seen seen) {
        return seen.view().opcode().operation() == Operation.RDMA_READ_REQUEST;
    }

    private static Set<Integer> psnsOf(Run run, int device, Predicate<Run.Seen> test) {
        return run.ports.get(device).stream().filter(test).map(Run.Seen::psn).collect(Collectors.toSet());
    }

    private static List<Finding> withoutQuirks(Report report) {
        return report.findings().stream()
                .filter(finding -> finding.code() != Code.LINUX_QUIRK)
                .toList();
    }
}
