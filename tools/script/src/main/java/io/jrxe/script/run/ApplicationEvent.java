package io.jrxe.script.run;

import io.jrxe.verbs.AsyncEvent;
import io.jrxe.verbs.cm.CmEvent;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** An asynchronous event, or one of the connection manager with its fields and private data. */
record ApplicationEvent(String type, String explanation, Map<String, Integer> fields, ByteBuffer data) {
    static ApplicationEvent of(AsyncEvent event) {
        return new ApplicationEvent(event.type().name(), event.explanation(), Map.of(), ByteBuffer.allocate(0));
    }

    static ApplicationEvent of(CmEvent event) {
        Map<String, Integer> fields = new HashMap<>();
        if (event.status() >= 0) {
            fields.put("reason", event.status());
        }
        event.terms().ifPresent(terms -> {
            fields.put("responder_resources", terms.responderResources());
            fields.put("initiator_depth", terms.initiatorDepth());
        });
        return new ApplicationEvent(
                event.type().name(), event.explanation(), fields, ByteBuffer.wrap(event.privateData()));
    }

    @Override
    public String toString() {
        return type + ": " + explanation;
    }
}
