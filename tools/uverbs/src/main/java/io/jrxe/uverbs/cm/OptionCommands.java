package io.jrxe.uverbs.cm;

import io.jrxe.uverbs.abi.Fields;
import io.jrxe.uverbs.cm.NativeId.Phase;
import io.jrxe.verbs.Errno;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.VerbsException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.OptionalInt;

/** {@code rdma_set_option}. */
final class OptionCommands {
    private static final int LEVEL_ID = 0;
    private static final int LEVEL_IB = 1;

    private static final int TOS = 0;
    private static final int REUSEADDR = 1;
    private static final int AFONLY = 2;
    private static final int ACK_TIMEOUT = 3;
    private static final int IB_PATH = 1;

    /** The most that Linux allocates in one piece. */
    private static final int MOST_BYTES = 4 << 20;

    private OptionCommands() {}

    static void set(CmChannel channel, CmCommand command) {
        long address = command.in.u64();
        int handle = command.in.u32();
        int level = command.in.u32();
        int name = command.in.u32();
        int length = command.in.count();
        if (length > MOST_BYTES) {
            throw new VerbsException(Errno.EINVAL, "no option takes " + length + " B");
        }
        NativeId id = channel.id(handle);
        Fields value = new Fields(
                length == 0
                        ? ByteBuffer.allocate(0)
                        : channel.client
                                .memory()
                                .peek(address, length)
                                .orElseThrow(() -> new VerbsException(Errno.EFAULT, "cannot read the option's value")));
        if (level == LEVEL_IB && name == IB_PATH) {
            AddressCommands.setRoute(id, Route.choose(value));
        } else if (level == LEVEL_ID && name >= TOS && name <= ACK_TIMEOUT) {
            setOnId(id, name, value);
        } else {
            throw new VerbsException(Errno.ENOSYS, "there is no option " + name + " at level " + level);
        }
    }

    private static void setOnId(NativeId id, int name, Fields in) {
        int size = name == REUSEADDR || name == AFONLY ? Integer.BYTES : 1;
        if (in.remaining() != size) {
            throw new VerbsException(Errno.EINVAL, "option " + name + " takes " + size + " B, not " + in.remaining());
        }
        int value = size == 1 ? in.u8() : in.u32();
        switch (name) {
            case TOS -> id.trafficClass = value;
            case REUSEADDR -> {
                if (value == 0 || id.phase == Phase.LISTENING) {
                    id.require(Phase.IDLE);
                }
                id.reusesAddress = value != 0;
            }
            case AFONLY -> {
                id.require(Phase.IDLE, Phase.BOUND);
                id.oneFamilyOption = Optional.of(value != 0);
            }
            default -> {
                if (id.type != QpType.RC && id.type != QpType.XRC_SEND) {
                    throw new VerbsException(Errno.EINVAL, "an id for " + id.type + " waits for no ACK");
                }
                id.ackTimeout = OptionalInt.of(value);
            }
        }
    }
}
