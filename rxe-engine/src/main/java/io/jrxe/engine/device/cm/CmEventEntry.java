package io.jrxe.engine.device.cm;

import io.jrxe.engine.core.cm.ConnectionExchange;
import io.jrxe.engine.core.cm.Exchange;
import io.jrxe.engine.core.cm.Outcome;
import io.jrxe.engine.core.cm.ResolutionExchange;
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

    /** Adds what the exchange knows and this kind of event carries. */
    static CmEventEntry of(
            CmIdHandle subject, @Nullable CmIdHandle listener, Outcome outcome, @Nullable Exchange exchange) {
        Optional<Terms> terms = Optional.empty();
        Optional<DatagramPeer> datagramPeer = Optional.empty();
        if (exchange instanceof ResolutionExchange resolution && outcome.type() == Type.ESTABLISHED) {
            datagramPeer = Optional.ofNullable(resolution.result());
        } else if (exchange instanceof ConnectionExchange connection && carriesTerms(outcome.type(), connection)) {
            terms = Optional.ofNullable(connection.peerOffer())
                    .map(theirs -> Negotiation.seenFromHere(theirs, connection.path()));
        }
        return new CmEventEntry(subject, listener, outcome, terms, datagramPeer);
    }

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

    private static boolean carriesTerms(Type type, ConnectionExchange connection) {
        return connection.isPassive()
                ? type == Type.CONNECT_REQUEST
                : type == Type.CONNECT_RESPONSE || type == Type.ESTABLISHED;
    }
}
