package io.jrxe.properties.world;

/** A mistake made on purpose in one work request, or in the receive that awaits it. */
public enum Flaw {
    NONE,
    PAST_THE_END,
    BEFORE_THE_START,
    REGION_LACKS_THE_RIGHT,
    REGION_IN_ANOTHER_PD,
    REGION_DEREGISTERED,
    MISALIGNED,
    BAD_LOCAL_KEY,
    SHORT_RECEIVE,
    BAD_RECEIVE_KEY;

    boolean fits(Verb verb, Size size) {
        return switch (this) {
            case NONE -> true;
            // Also when it is empty: the responder must then ignore the key.
            case PAST_THE_END, BEFORE_THE_START, REGION_LACKS_THE_RIGHT, REGION_IN_ANOTHER_PD, REGION_DEREGISTERED ->
                verb.right().isPresent();
            case MISALIGNED -> verb.isAtomic();
            case BAD_LOCAL_KEY -> !size.isEmpty();
            case SHORT_RECEIVE, BAD_RECEIVE_KEY -> verb == Verb.SEND && !size.isEmpty();
        };
    }
}
