package io.jrxe.properties.cm;

import static io.jrxe.wire.cm.CmField.LOCAL_COMM_ID;

import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.engine.trace.TraceListener;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.cm.CmType;
import io.jrxe.wire.cm.CmView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Counts each attempt's CM messages. All carry the transaction id of the REQ, whose private data names the attempt. */
final class Wiretap implements TraceListener {
    private static final int IP_HEADER_LENGTH = 36;

    /** The sender's id tells the ends apart when both are on one device. */
    private record Message(int attempt, CmType type, boolean byConnector) {}

    private record Request(int attempt, long senderId) {}

    private final Map<Long, Request> requests = new HashMap<>();
    private final List<Message> sent = new ArrayList<>();
    private final List<Message> received = new ArrayList<>();

    @Override
    public void onEvent(TraceEvent event) {
        if (event instanceof TraceEvent.PacketSent packet) {
            note(packet.datagram(), sent);
        } else if (event instanceof TraceEvent.PacketReceived packet) {
            note(packet.datagram(), received);
        }
    }

    int messages() {
        return sent.size();
    }

    boolean saw(CmType type) {
        return sent.stream().anyMatch(message -> message.type == type);
    }

    int sent(int attempt, CmType type, boolean byConnector) {
        return Collections.frequency(sent, new Message(attempt, type, byConnector));
    }

    int arrived(int attempt, CmType type, boolean byConnector) {
        return Collections.frequency(received, new Message(attempt, type, byConnector));
    }

    private void note(Datagram datagram, List<Message> log) {
        PacketView view = datagram.view();
        CmView message = CmView.of(view.buffer(), view.payloadOffset(), view.payloadLength());
        if (message != null) {
            long senderId = message.get(LOCAL_COMM_ID);
            Request request = requests.computeIfAbsent(
                    message.transactionId(),
                    id -> new Request(message.privateData().get(IP_HEADER_LENGTH), senderId));
            log.add(new Message(request.attempt, message.type(), senderId == request.senderId));
        }
    }
}
