package io.jrxe.analyzer.stream;

/**
 * Keeps searches in proportion to the capture. Each frame earns a few steps, and a search that finds too few saved
 * looks less far. Ordinary traffic never uses up the opening balance.
 */
public final class Allowance {
    private final int stepsPerFrame;
    private final int leastSteps;
    private long balance;

    public Allowance(int stepsPerFrame, int leastSteps, long openingBalance) {
        this.stepsPerFrame = stepsPerFrame;
        this.leastSteps = leastSteps;
        balance = openingBalance;
    }

    public void earn() {
        balance += stepsPerFrame;
    }

    /** How many steps the next search may take, if it wants so many. */
    public int grant(int wanted) {
        return (int) Math.min(wanted, Math.max(leastSteps, balance));
    }

    public void spend(long steps) {
        balance = Math.max(0, balance - steps);
    }
}
