package io.jrxe.properties.model;

import java.util.List;

/** Says whether what came of a connection is among the outcomes that the specification allows. */
public final class Model {
    private Model() {}

    /** Both QPs must be in ERR or RESET, so that nothing is left in their queues. */
    public static void check(Direction forth, Direction back) {
        List<Refusal> refusedForth = ResponderModel.check(forth);
        List<Refusal> refusedBack = ResponderModel.check(back);
        new RequesterModel(forth, refusedForth, !refusedBack.isEmpty() || back.failedToInvalidate()).check();
        new RequesterModel(back, refusedBack, !refusedForth.isEmpty() || forth.failedToInvalidate()).check();
    }
}
