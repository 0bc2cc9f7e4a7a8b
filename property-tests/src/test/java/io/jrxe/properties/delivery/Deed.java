package io.jrxe.properties.delivery;

import io.jrxe.properties.hostile.Edit;
import io.jrxe.properties.world.QpName;
import io.jrxe.properties.world.Step;
import java.util.List;

/** The steps that only a delivery world has. Each is done by or to one QP, or the SRQ of its device. */
record Deed(QpName qp, Deed.Action action) implements Step {
    sealed interface Action {}

    record PostReceives(int count) implements Action {}

    record ArmLimit(int limit) implements Action {}

    record ResizeSrq(int capacity) implements Action {}

    /** Attaches a UD QP to the one multicast group, or detaches it. */
    record Attach(boolean attaches) implements Action {}

    enum QueueKey {
        RIGHT,
        WRONG,
        TOP_BIT_SET
    }

    /** Says where the QP's later datagrams go: to the group, or to a pair counted from its own, on either device. */
    record Address(boolean multicast, int pairsOn, boolean ownDevice, QueueKey queueKey, int trafficClass)
            implements Action {
        static final Address PEER = new Address(false, 0, false, QueueKey.RIGHT, 0);
    }

    /** An edited copy of a recent packet arrives: where the original went, or else at this QP. */
    record Forge(int age, boolean redirected, List<Edit> edits) implements Action {}

    /** QP 1 of the QP's device gets a management datagram with a right header and a random body, and then these edits. */
    record Manage(int attribute, long seed, List<Edit> edits) implements Action {}

    @Override
    public Step within(int connections) {
        return new Deed(Step.fold(qp, connections), action);
    }

    @Override
    public String toString() {
        return qp + ": " + action;
    }
}
