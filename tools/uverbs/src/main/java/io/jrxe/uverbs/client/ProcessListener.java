package io.jrxe.uverbs.client;

/** Where a process's doings are reported. */
public interface ProcessListener {
    void note(String text);

    void onDeviceOpened(long pid);

    void onQueuePairCreated();
}
