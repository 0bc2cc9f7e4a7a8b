package io.jrxe.engine.core.transport;

/** Hears which QPs have work, so that a check on that work need never visit an idle one. */
public interface WorkListener {
    /** A send is being posted, or a request has arrived. */
    default void onWork(QueuePairContext qp) {}

    /**
     * The QP is about to flush or discard all its work. It still has its earlier state.
     *
     * @param receiveSource its receive queue, or its XRC domain if it is a target
     */
    default void onStop(QueuePairContext qp, Object receiveSource) {}
}
