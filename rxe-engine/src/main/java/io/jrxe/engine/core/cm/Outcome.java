package io.jrxe.engine.core.cm;

import io.jrxe.verbs.cm.CmEvent;

/** A step of an exchange that its user must hear of. The fields are those of {@link CmEvent}. */
@SuppressWarnings("ArrayRecordComponent") // it is only passed on, and never compared
public record Outcome(CmEvent.Type type, int status, byte[] privateData, String explanation) {
    public Outcome(CmEvent.Type type, int status, String explanation) {
        this(type, status, new byte[0], explanation);
    }
}
