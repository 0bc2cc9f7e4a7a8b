package io.jrxe.cli.rping;

import io.jrxe.cli.device.TestData;
import io.jrxe.cli.support.CommandException;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.SendWr;
import java.nio.ByteBuffer;
import java.util.Optional;

/** The server's part in a ping: it READs the client's text, and WRITEs it back. The client gets no key to its memory. */
final class RpingServer {
    private final ByteBuffer memory;
    private final MemoryRegion region;
    private final boolean validate;

    RpingServer(ProtectionDomain pd, int size, boolean validate) {
        this.memory = TestData.allocate(size);
        this.region = pd.regMr(memory, Access.LOCAL_WRITE);
        this.validate = validate;
    }

    /** Returns the text, or nothing if the client has disconnected instead of pinging again. */
    Optional<String> answer(RpingConnection link, long number) {
        return link.receiveUnlessDisconnected().map(source -> {
            ByteBuffer data = fetch(link, source);
            if (validate) {
                TestData.requireEqual("ping " + number, PingText.fill(ByteBuffer.allocate(data.limit()), number), data);
            }
            String text = PingText.read(data);
            link.send(Advertisement.GO_ON);
            // The text goes back with its NUL, if it has one.
            store(link, link.receive(), Math.min(text.length() + 1, data.limit()));
            link.send(Advertisement.GO_ON);
            return text;
        });
    }

    private ByteBuffer fetch(RpingConnection link, Advertisement source) {
        if (source.length() == 0 || source.length() > memory.limit()) {
            throw CommandException.failure("the client's ping has " + source.length()
                    + " bytes, and this server takes 1 to " + memory.limit() + "; give both ends the same -S");
        }
        link.perform(SendWr.read(0, source.buffer(), region.sge(0, source.length())));
        return memory.slice(0, (int) source.length());
    }

    private void store(RpingConnection link, Advertisement sink, int length) {
        if (sink.length() < length) {
            throw CommandException.failure(
                    "the client offers " + sink.length() + " bytes for an answer that has " + length);
        }
        link.perform(SendWr.write(0, sink.buffer(), region.sge(0, length)));
    }
}
