package io.jrxe.properties.run;

import io.jrxe.properties.model.Promise;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.VerbsException;
import java.util.Optional;

/** Checks on verbs calls that must fail. */
public final class Calls {
    private Calls() {}

    public static void requireRefusal(Errno errno, String what, Runnable call) {
        Optional<Errno> actual = errnoOf(call);
        Promise.STATES_AND_EVENTS_ARE_RIGHT.require(
                actual.equals(Optional.of(errno)), "%s must fail with %s, but gave %s", what, errno, actual);
    }

    static Optional<Errno> errnoOf(Runnable call) {
        try {
            call.run();
            return Optional.empty();
        } catch (VerbsException e) {
            return Optional.of(e.errno());
        }
    }
}
