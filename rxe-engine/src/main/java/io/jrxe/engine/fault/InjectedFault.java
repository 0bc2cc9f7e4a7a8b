package io.jrxe.engine.fault;

/** A rule at work. Closing it heals the fault: held packets go on, a responder resumes, a port comes up, a limit is restored. */
public interface InjectedFault extends AutoCloseable {
    FaultRule rule();

    /** How many packets or calls it has acted on, or how often it has struck the device. */
    long fired();

    /** How many packets it is keeping now. */
    int held();

    /** Lets the oldest kept packet go on, if there is one. */
    boolean releaseNext();

    /** Lets all kept packets go on, in order. The rule stays in force. */
    void releaseAll();

    /** A rule that never fired draws a warning, since a test that injects nothing passes for the wrong reason. */
    @Override
    void close();
}
