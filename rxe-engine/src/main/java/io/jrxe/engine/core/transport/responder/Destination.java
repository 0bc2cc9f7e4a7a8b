package io.jrxe.engine.core.transport.responder;

import io.jrxe.engine.core.memory.Domain;
import io.jrxe.engine.core.queue.CompletionSink;
import io.jrxe.engine.core.queue.ReceiveQueue;
import java.util.Objects;

/**
 * Where a request lands: the protection domain for its keys, the receives that it may take, and where those complete.
 * An RC, UC or UD QP has one for life. This is all that XRC changes: there each request names an SRQ, which brings its own.
 */
public final class Destination {
    static final int NO_SRQ_NUMBER = -1;

    final Domain domain;
    final ReceiveQueue receives;
    final CompletionSink completions;
    final int srqNumber;
    /** An XRC SRQ can go while a request still refers to it. */
    boolean destroyed;

    Destination(Domain domain, ReceiveQueue receives, CompletionSink completions, int srqNumber) {
        this.domain = domain;
        this.receives = receives;
        this.completions = completions;
        this.srqNumber = srqNumber;
    }

    public int srqNumber() {
        return srqNumber;
    }

    /** The keys of a shared queue's receives are checked in the queue's own domain. */
    Domain receiveDomain() {
        return Objects.requireNonNullElse(receives.sharedDomain(), domain);
    }

    /** Completes a sentence about a refused key. */
    String explainKey(String problem) {
        return srqNumber == NO_SRQ_NUMBER
                ? problem
                : problem + " (a target QP takes its protection domain from the request's SRQ, here " + srqNumber + ")";
    }
}
