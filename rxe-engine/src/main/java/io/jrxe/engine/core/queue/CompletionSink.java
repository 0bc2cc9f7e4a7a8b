package io.jrxe.engine.core.queue;

/** A completion queue as the transport sees it. */
public interface CompletionSink {
    /**
     * Copies a completion in.
     *
     * @param solicited whether it is a receive whose sender set the solicited bit
     * @return false if the queue has overrun
     */
    boolean add(Completion completion, boolean solicited);

    /** Whether the completion of a send shows the immediate data that it carried, as native programs are used to. */
    default boolean showsSentImmediate() {
        return false;
    }
}
