package io.jrxe.examples.guide;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.jrxe.junit.Host;
import io.jrxe.junit.RdmaTest;
import io.jrxe.verbs.AsyncEvent;
import java.io.IOException;

class UploaderTest {
    @RdmaTest
    void reconnectsAfterAnOutage(Host client, Host server) throws IOException {
        Uploader uploader = new Uploader(client.qp(), client.cq(), () -> client.connect(server), 3);
        server.inject("port-down for=700ms");

        assertEquals(2, uploader.upload(client.put(0, "hello"), server.remote(0)));

        assertEquals("hello", server.text(0, 5));
        server.assertEvent(AsyncEvent.Type.PORT_ERR);
    }

    @RdmaTest
    void givesUpOnADeadLink(Host client, Host server) {
        Uploader uploader = new Uploader(client.qp(), client.cq(), () -> client.connect(server), 3);
        client.inject("drop");

        assertThrows(IOException.class, () -> uploader.upload(client.sge(0, 5), server.remote(0)));

        client.assertSent().hasCount(3 * 8); // each attempt is one packet and seven resends
    }

    @RdmaTest
    void doesNotRetryARefusal(Host client, Host server) {
        Uploader uploader = new Uploader(client.qp(), client.cq(), () -> client.connect(server), 3);

        assertThrows(IOException.class, () -> uploader.upload(client.sge(0, 5), server.remote(65_534)));

        server.assertSent().naks().hasCount(1);
    }
}
