package io.jrxe.uverbs.client;

import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;

/** A failed call, with the name by which the program's author knows it. */
public final class RefusedCall extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String call;
    private final Errno errno;
    private final boolean routine;

    public RefusedCall(String call, VerbsException cause) {
        super(call + " failed: " + cause.getMessage(), cause);
        this.call = call;
        this.errno = cause.errno();
        this.routine = false;
    }

    private RefusedCall(Errno errno) {
        super(errno.name(), null, false, false);
        this.call = "";
        this.errno = errno;
        this.routine = true;
    }

    /** One that the libraries expect and handle, and that is not worth a word. */
    public static RefusedCall routine(Errno errno) {
        return new RefusedCall(errno);
    }

    public Errno errno() {
        return errno;
    }

    String call() {
        return call;
    }

    boolean isRoutine() {
        return routine;
    }
}
