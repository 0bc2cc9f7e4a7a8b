package io.jrxe.bench.baseline;

/** What a JVM takes to start and stop. */
public final class EmptyProgram {
    private EmptyProgram() {}

    public static void main(String[] arguments) {}
}
