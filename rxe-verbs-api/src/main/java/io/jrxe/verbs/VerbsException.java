package io.jrxe.verbs;

/** A refused call. The message names the attribute, its value and the limit, and ends with the errno. */
public final class VerbsException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Errno errno;

    public VerbsException(Errno errno, String reason) {
        super(reason + " (" + errno + ")");
        this.errno = errno;
    }

    public Errno errno() {
        return errno;
    }
}
