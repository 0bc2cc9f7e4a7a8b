package io.jrxe.engine.device;

import io.jrxe.engine.core.cm.Outcome;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An event in a channel. */
record CmEventEntry(
        CmIdHandle subject,
        @Nullable CmIdHandle listener,
        Outcome outcome,
        Optional<Terms> terms,
        Optional<DatagramPeer> datagramPeer)
        implements CmEvent {

    @Override
    public Type type() {
        return outcome.type();
    }

    @Override
    public CmId id() {
        return subject;
    }

    @Override
    public Optional<CmId> listenId() {
        return Optional.ofNullable(listener);
    }

    @Override
    public int status() {
        return outcome.status();
    }

    @Override
    public byte[] privateData() {
        return outcome.privateData().clone();
    }

    @Override
    public String explanation() {
        return outcome.explanation();
    }

    @Override
    public String toString() {
        return type() + ": " + explanation();
    }
}
