package io.jrxe.script.run;

import io.jrxe.script.syntax.Bounds;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * What can be changed about a run from outside its script. Immutable; each method returns a changed copy.
 *
 * @param goesOn whether the script goes on after a failed line
 * @param checksWireOnly whether expectations on anything but packets and silence are passed over
 * @param afterwards how long things may go on happening after the last line
 */
public record RunOptions(
        List<String> settings,
        List<String> faults,
        long seed,
        boolean goesOn,
        boolean checksWireOnly,
        Duration afterwards,
        int maxSteps) {
    public static RunOptions defaults() {
        return new RunOptions(List.of(), List.of(), 0, false, false, Duration.ZERO, Bounds.STEPS);
    }

    /** Replaces a declared field: {@code b.ird=1} for one name, {@code mtu=256} or {@code profile=linux} for all nodes. */
    public RunOptions set(String setting) {
        return new RunOptions(plus(settings, setting), faults, seed, goesOn, checksWireOnly, afterwards, maxSteps);
    }

    /** Adds a fault from the start: {@code a: drop nth=2} on one node, or the rule alone on each. */
    public RunOptions fault(String rule) {
        return new RunOptions(settings, plus(faults, rule), seed, goesOn, checksWireOnly, afterwards, maxSteps);
    }

    /** For keys, the PSNs of the connection manager and the chance in fault rules. */
    public RunOptions seed(long value) {
        return new RunOptions(settings, faults, value, goesOn, checksWireOnly, afterwards, maxSteps);
    }

    /** Records failed lines and goes on, to show what a changed script does instead. */
    public RunOptions keepGoing() {
        return new RunOptions(settings, faults, seed, true, checksWireOnly, afterwards, maxSteps);
    }

    public RunOptions wireOnly() {
        return new RunOptions(settings, faults, seed, goesOn, true, afterwards, maxSteps);
    }

    /** After the last line, runs until nothing more happens, but for no longer than this. */
    public RunOptions settle(Duration limit) {
        if (limit.isNegative()) {
            throw new IllegalArgumentException("the time to settle, " + limit + ", is negative");
        }
        Duration bounded = limit.compareTo(Bounds.TIME) > 0 ? Bounds.TIME : limit;
        return new RunOptions(settings, faults, seed, goesOn, checksWireOnly, bounded, maxSteps);
    }

    /** Lowers the bound on the steps of a run. */
    public RunOptions maxSteps(int count) {
        return new RunOptions(
                settings, faults, seed, goesOn, checksWireOnly, afterwards, Math.min(count, Bounds.STEPS));
    }

    private static List<String> plus(List<String> list, String item) {
        return Stream.concat(list.stream(), Stream.of(item)).toList();
    }
}
