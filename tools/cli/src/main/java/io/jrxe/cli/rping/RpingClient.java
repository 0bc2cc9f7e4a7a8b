package io.jrxe.cli.rping;

import io.jrxe.cli.device.TestData;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.ProtectionDomain;
import java.nio.ByteBuffer;

/** The client's part in a ping: it offers one buffer to be read, and then another to be written. */
final class RpingClient {
    private final ByteBuffer source;
    private final ByteBuffer sink;
    private final Advertisement readThis;
    private final Advertisement writeHere;
    private final boolean validate;

    RpingClient(ProtectionDomain pd, int size, boolean validate) {
        this.source = TestData.allocate(size);
        this.sink = TestData.allocate(size);
        this.readThis = Advertisement.of(pd.regMr(source, Access.REMOTE_READ));
        this.writeHere = Advertisement.of(pd.regMr(sink, Access.LOCAL_WRITE, Access.REMOTE_WRITE));
        this.validate = validate;
    }

    /** Returns the text that came back. */
    String ping(RpingConnection link, long number) {
        PingText.fill(source, number);
        link.send(readThis);
        link.receive();
        link.send(writeHere);
        link.receive();
        if (validate) {
            TestData.requireEqual("ping " + number, source, sink);
        }
        return PingText.read(sink);
    }
}
