package io.jrxe.engine.kit;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.Profile;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Psn;
import java.util.function.UnaryOperator;

/** How the ends of a test are made. */
public record Setup(
        DeviceOptions device, LinkOptions link, int firstPsn, int cqCapacity, UnaryOperator<QpInit> queues) {
    /** The first PSN is so high that any test of three packets crosses the wrap. */
    public static final Setup STRICT =
            new Setup(DeviceOptions.defaults(), LinkOptions.defaults(), 0xFF_FFFE, 4096, init -> init);

    public static final Setup LINUX = STRICT.device(DeviceOptions.defaults().profile(Profile.LINUX));

    public Setup device(DeviceOptions value) {
        return new Setup(value, link, firstPsn, cqCapacity, queues);
    }

    public Setup link(LinkOptions value) {
        return new Setup(device, value, firstPsn, cqCapacity, queues);
    }

    public Setup firstPsn(int value) {
        return new Setup(device, link, value, cqCapacity, queues);
    }

    public Setup cqCapacity(int value) {
        return new Setup(device, link, firstPsn, value, queues);
    }

    public Setup queues(UnaryOperator<QpInit> value) {
        return new Setup(device, link, firstPsn, cqCapacity, value);
    }

    /** Makes the ends' QPs of this type, with the usual capacities. */
    public Setup type(QpType type) {
        return queues(init -> QpInit.of(type, init.sendCq(), init.recvCq())
                .maxSendWr(init.capabilities().maxSendWr())
                .maxRecvWr(init.capabilities().maxRecvWr()));
    }

    public Setup profile(Profile value) {
        return device(device.profile(value));
    }

    /** The PSN on the wire that is this many after the first. */
    public int psn(int offset) {
        return Psn.add(firstPsn, offset);
    }
}
