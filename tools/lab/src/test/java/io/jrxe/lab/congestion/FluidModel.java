package io.jrxe.lab.congestion;

import java.util.Arrays;

/**
 * Equations 5 to 9 and 11 of the DCQCN paper, solved by Euler's method. It shares nothing with the engine: it has no packets,
 * timers or CNPs, only their expected rates. Rates are in packets a second, and the queue is in packets.
 */
final class FluidModel {
    /** A full frame on the wire, and in a buffer. */
    static final double WIRE_BITS = 8 * (4096 + 82);

    static final double QUEUED_BYTES = 4096 + 62;

    private static final double STEP = 1e-6;
    private static final double C = 40e9 / WIRE_BITS;
    private static final double K_MIN = 5 * 1024 / QUEUED_BYTES;
    private static final double K_MAX = 200 * 1024 / QUEUED_BYTES;
    private static final double P_MAX = 0.01;
    private static final double G = 1.0 / 256;
    private static final double F = 5;
    private static final double B = 8 * 10e6 / WIRE_BITS;
    private static final double T = 55e-6;
    private static final double TAU = 50e-6;
    private static final double TAU_PRIME = 55e-6;

    /** Means over a time: the rate of all flows on the wire, the queue, and how often a flow's rate is cut. */
    record Means(double gbit, double queueBytes, double cnpsPerMilli) {}

    private final int flows;
    private final double additiveIncrease;

    // The flows start together, so one stands for all.
    private double current = C;
    private double target = C;
    private double alpha = 1;
    private double queue;

    /** What the senders know is older by the delay of the control loop, which the paper takes to be the CNP interval. */
    private final double[] pastRates;

    private final double[] pastChances;
    private int steps;

    FluidModel(int flows, double additiveMbit) {
        this.flows = flows;
        this.additiveIncrease = additiveMbit * 1e6 / WIRE_BITS;
        this.pastRates = new double[(int) Math.round(TAU / STEP)];
        this.pastChances = new double[pastRates.length];
        Arrays.fill(pastRates, C);
    }

    Means run(int millis) {
        int count = (int) Math.round(millis * 1e-3 / STEP);
        double sent = 0;
        double queued = 0;
        double cuts = 0;
        for (int i = 0; i < count; i++) {
            sent += queue > 0 ? C : Math.min(C, flows * current);
            queued += queue;
            cuts += step();
        }
        return new Means(sent / count * WIRE_BITS / 1e9, queued / count * QUEUED_BYTES, cuts / count / 1000);
    }

    /** Returns the rate of cuts. */
    private double step() {
        int slot = steps++ % pastRates.length;
        double rate = pastRates[slot];
        double p = Math.min(1 - 1e-12, Math.max(1e-12, pastChances[slot]));
        pastRates[slot] = current;
        pastChances[slot] = queue <= K_MIN ? 0 : queue > K_MAX ? 1 : P_MAX * (queue - K_MIN) / (K_MAX - K_MIN);

        double cuts = (1 - unmarked(p, TAU * rate)) / TAU;
        double byBytes = rate * p / (1 / unmarked(p, B) - 1);
        double byTimer = rate * p / (1 / unmarked(p, T * rate) - 1);
        double additions = byBytes * unmarked(p, F * B) + byTimer * unmarked(p, F * T * rate);

        double dAlpha = G / TAU_PRIME * (1 - unmarked(p, TAU_PRIME * rate) - alpha);
        double dTarget = -(target - current) * cuts + additiveIncrease * additions;
        double dCurrent = -current * alpha / 2 * cuts + (target - current) / 2 * (byBytes + byTimer);
        queue = Math.max(0, queue + STEP * (flows * current - C));
        alpha += STEP * dAlpha;
        target = Math.min(C, target + STEP * dTarget);
        current += STEP * dCurrent;
        return cuts;
    }

    private static double unmarked(double p, double packets) {
        return Math.exp(packets * Math.log1p(-p));
    }
}
