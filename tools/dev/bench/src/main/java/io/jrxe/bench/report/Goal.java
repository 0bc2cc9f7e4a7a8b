package io.jrxe.bench.report;

/** A bound on a figure, or on its ratio to another. */
public record Goal(Relation relation, double bound) {
    /** For a figure that is only reported. */
    public static final Goal NONE = new Goal(Relation.ANY, 0);

    public enum Relation {
        AT_LEAST,
        AT_MOST,
        BELOW,
        ANY
    }

    public static Goal atLeast(double bound) {
        return new Goal(Relation.AT_LEAST, bound);
    }

    public static Goal atMost(double bound) {
        return new Goal(Relation.AT_MOST, bound);
    }

    public static Goal below(double bound) {
        return new Goal(Relation.BELOW, bound);
    }

    Verdict judge(double value) {
        return switch (relation) {
            case AT_LEAST -> Verdict.of(value >= bound);
            case AT_MOST -> Verdict.of(value <= bound);
            case BELOW -> Verdict.of(value < bound);
            case ANY -> Verdict.REPORTED;
        };
    }

    String describe(Unit unit) {
        return switch (relation) {
            case AT_LEAST -> "at least " + unit.show(bound);
            case AT_MOST -> "at most " + unit.show(bound);
            case BELOW -> "below " + unit.show(bound);
            case ANY -> "";
        };
    }
}
