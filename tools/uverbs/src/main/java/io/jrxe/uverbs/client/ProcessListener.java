package io.jrxe.uverbs.client;

/** Where a process's doings are reported. */
public interface ProcessListener {
    void note(String text);

    /** A refusal that the process has coped with. It is worth showing only if the run fails. */
    void noteProbe(String text);

    void onDeviceOpened(long pid);

    void onQueuePairCreated();
}
