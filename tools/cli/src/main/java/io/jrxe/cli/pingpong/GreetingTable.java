package io.jrxe.cli.pingpong;

import io.jrxe.cli.device.ControlChannel;
import io.jrxe.cli.support.CommandException;
import io.jrxe.verbs.Gid;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The greetings of all of one end's QPs. {@code ibv_srq_pingpong} always sends 256, the unused ones zero, and ignores
 * those. A jrxe end signs the last one, so that its peer knows what data to expect.
 *
 * @param sharesOneBuffer whether it is the stock SRQ program, whose QPs all send from and receive into the same memory
 */
record GreetingTable(List<Greeting> greetings, boolean sharesOneBuffer) {
    static final int MAX_QPS = 255;

    private static final Greeting UNUSED = new Greeting(0, 0, 0, new Gid(0, 0));
    private static final Greeting SIGNATURE = new Greeting(0, 0, 0x6a_7278, new Gid(0, 0));

    static void write(ControlChannel channel, StockProgram service, List<Greeting> greetings) {
        int slots = slots(service);
        ByteBuffer bytes = ByteBuffer.allocate(slots * Greeting.LENGTH);
        for (int slot = 0; slot < slots; slot++) {
            Greeting filler = slot == MAX_QPS ? SIGNATURE : UNUSED;
            bytes.put((slot < greetings.size() ? greetings.get(slot) : filler).toBytes());
        }
        channel.write(bytes.array());
    }

    static GreetingTable read(ControlChannel channel, StockProgram service, int qpCount) {
        int slots = slots(service);
        ByteBuffer bytes =
                channel.read(slots * Greeting.LENGTH, slots == 1 ? "its address" : "the addresses of --type srq");
        List<Greeting> greetings = IntStream.range(0, slots)
                .filter(slot -> slot == 0 || !(holds(bytes, slot, UNUSED) || holds(bytes, slot, SIGNATURE)))
                .mapToObj(slot -> Greeting.parse(slot(bytes, slot)))
                .toList();
        if (greetings.size() != qpCount) {
            throw CommandException.failure(
                    "the peer has " + greetings.size() + " QPs, not " + qpCount + "; give both ends the same -q");
        }
        return new GreetingTable(greetings, slots > 1 && !holds(bytes, MAX_QPS, SIGNATURE));
    }

    private static int slots(StockProgram service) {
        return service == StockProgram.SRQ ? MAX_QPS + 1 : 1;
    }

    private static boolean holds(ByteBuffer bytes, int slot, Greeting greeting) {
        return slot(bytes, slot).equals(ByteBuffer.wrap(greeting.toBytes()));
    }

    private static ByteBuffer slot(ByteBuffer bytes, int slot) {
        return bytes.slice(slot * Greeting.LENGTH, Greeting.LENGTH);
    }
}
