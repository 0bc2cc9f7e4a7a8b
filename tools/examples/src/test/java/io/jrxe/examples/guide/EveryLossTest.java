package io.jrxe.examples.guide;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.jrxe.junit.EachPacketLoss;
import io.jrxe.junit.Host;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpChange;
import java.io.IOException;

class EveryLossTest {
    @EachPacketLoss
    void survivesAnyOneLoss(Host client, Host server) throws IOException {
        QpChange fragile = QpChange.settings().pathMtu(Mtu.MTU_256).retryCount(0);
        client.connect(server, fragile);
        Uploader uploader = new Uploader(client.qp(), client.cq(), () -> client.connect(server, fragile), 2);
        String text = "0123456789".repeat(60);

        uploader.upload(client.put(0, text), server.remote(0));

        assertEquals(text, server.text(0, 600));
    }
}
