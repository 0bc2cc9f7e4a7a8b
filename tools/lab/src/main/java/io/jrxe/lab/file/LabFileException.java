package io.jrxe.lab.file;

import io.jrxe.text.Words;

/** A mistake in a lab file. The message is one line: "FILE:LINE:COLUMN: cause". */
public final class LabFileException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** A cause may quote the file, whose lines can have any length. */
    private static final int LONGEST_CAUSE = 400;

    LabFileException(String place, String cause) {
        super(Words.printable(place + ": "
                + (cause.length() <= LONGEST_CAUSE
                        ? cause
                        : cause.substring(0, LONGEST_CAUSE / 4) + "..."
                                + cause.substring(cause.length() - LONGEST_CAUSE / 2))));
    }
}
