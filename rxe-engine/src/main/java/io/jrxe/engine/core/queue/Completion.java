package io.jrxe.engine.core.queue;

import io.jrxe.engine.core.Gids;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.wire.IpAddress;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** A completion queue entry, reused in place. */
public class Completion implements WorkCompletion {
    private long wrId;
    private WcStatus status = WcStatus.SUCCESS;
    private WcOpcode opcode = WcOpcode.SEND;
    private long byteLength;
    private int qpNumber;
    private boolean hasImmediate;
    private int immediate;
    private boolean hasInvalidatedKey;
    private int invalidatedKey;
    private @Nullable IpAddress source;
    private int sourcePort;
    private int sourceQpNumber;
    private String explanation = "";

    /** Makes this a success without immediate data. */
    public final Completion set(int qpNumber, long wrId, WcOpcode opcode, long byteLength) {
        this.qpNumber = qpNumber;
        this.wrId = wrId;
        this.opcode = opcode;
        this.byteLength = byteLength;
        this.status = WcStatus.SUCCESS;
        this.hasImmediate = false;
        this.immediate = 0;
        this.hasInvalidatedKey = false;
        this.explanation = "";
        withSource(null, 0, 0);
        return this;
    }

    public final Completion withImmediate(int value) {
        hasImmediate = true;
        immediate = value;
        return this;
    }

    public final Completion withInvalidatedKey(int key) {
        hasInvalidatedKey = true;
        invalidatedKey = key;
        return this;
    }

    public final Completion withSource(@Nullable IpAddress address, int udpPort, int qpNumber) {
        source = address;
        sourcePort = udpPort;
        sourceQpNumber = qpNumber;
        return this;
    }

    public final Completion withFailure(WcStatus status, String explanation) {
        this.status = status;
        this.explanation = explanation;
        return this;
    }

    public final Completion copyFrom(Completion other) {
        set(other.qpNumber, other.wrId, other.opcode, other.byteLength).withFailure(other.status, other.explanation);
        hasInvalidatedKey = other.hasInvalidatedKey;
        invalidatedKey = other.invalidatedKey;
        withSource(other.source, other.sourcePort, other.sourceQpNumber);
        return other.hasImmediate ? withImmediate(other.immediate) : this;
    }

    public final Completion copy() {
        return new Completion().copyFrom(this);
    }

    @Override
    public final long wrId() {
        return wrId;
    }

    @Override
    public final WcStatus status() {
        return status;
    }

    @Override
    public final WcOpcode opcode() {
        return opcode;
    }

    @Override
    public final long byteLength() {
        return byteLength;
    }

    @Override
    public final int qpNumber() {
        return qpNumber;
    }

    @Override
    public final boolean hasImmediate() {
        return hasImmediate;
    }

    @Override
    public final int immediate() {
        return immediate;
    }

    @Override
    public final OptionalInt invalidatedKey() {
        return hasInvalidatedKey ? OptionalInt.of(invalidatedKey) : OptionalInt.empty();
    }

    @Override
    public final Optional<AddressVector> source() {
        return Optional.ofNullable(source)
                .map(address -> AddressVector.to(Gids.of(address)).udpPort(sourcePort));
    }

    @Override
    public final int sourceQpNumber() {
        return sourceQpNumber;
    }

    @Override
    public final String explanation() {
        return explanation;
    }

    @Override
    public final String toString() {
        String text = opcode + " wr_id=" + wrId + " qp=" + qpNumber + " " + status;
        if (!isSuccess()) {
            return text + ": " + explanation;
        }
        return text + " " + byteLength + " B" + (hasImmediate ? " imm=0x" + Integer.toHexString(immediate) : "");
    }
}
