package io.jrxe.engine.core;

import io.jrxe.wire.cm.CmType;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What has passed through the port, in more detail than the device's counters give. */
@SuppressWarnings("EnumOrdinal") // ordinals index a private array only
public final class Traffic {
    /** What can become of a CM message. A retry also counts as sent, and a duplicate as received. */
    public enum CmFate {
        SENT,
        RETRIED,
        RECEIVED,
        DUPLICATE
    }

    /** One way through the port. */
    public static final class Direction {
        private long bytes;
        private long multicastPackets;

        void add(Packet packet) {
            bytes += packet.length();
            if (packet.flow.destination().isMulticast()) {
                multicastPackets++;
            }
        }

        /** From the first byte of each packet's BTH to the last of its ICRC. */
        public long bytes() {
            return bytes;
        }

        public long multicastPackets() {
            return multicastPackets;
        }
    }

    public final Direction sent = new Direction();
    public final Direction received = new Direction();

    private final long[][] cmMessages = new long[CmFate.values().length][CmType.values().length];

    public void count(CmFate fate, CmType type) {
        cmMessages[fate.ordinal()][type.ordinal()]++;
    }

    /** By the names of their types. */
    public Map<String, Long> cmMessages(CmFate fate) {
        return Stream.of(CmType.values())
                .collect(Collectors.toMap(CmType::name, type -> cmMessages[fate.ordinal()][type.ordinal()]));
    }
}
