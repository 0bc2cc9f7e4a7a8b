package io.jrxe.cli.perf;

import io.jrxe.cli.device.ControlChannel;
import io.jrxe.cli.support.CommandException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * What the two ends say over TCP. Both name the test. The client sends its {@link TestPlan}, both send a {@link ConnectionInfo}, and
 * the test runs. The client then sends its counts, and the server, if its check passes, an {@link Outcome}.
 */
final class ControlProtocol {
    private static final int HELLO_BYTES = 24;
    private static final String PROTOCOL = "jrxe perf 1 ";

    /** How one end's run went. */
    record Outcome(long retransmits, boolean batched) {}

    private ControlProtocol() {}

    static void greet(ControlChannel channel, TestPlan.Test test) {
        channel.write(hello(test));
        ByteBuffer theirs = channel.read(HELLO_BYTES, "the name of its test");
        TestPlan.Test other = Arrays.stream(TestPlan.Test.values())
                .filter(known -> theirs.equals(ByteBuffer.wrap(hello(known))))
                .findFirst()
                .orElseThrow(() -> CommandException.failure("the peer is not this version of jrxe perf"));
        if (other != test) {
            throw CommandException.failure("the peer runs " + other + ", and this end " + test);
        }
    }

    static void writeCounts(ControlChannel channel, long[] lists) {
        ByteBuffer bytes = ByteBuffer.allocate(lists.length * Long.BYTES);
        bytes.asLongBuffer().put(lists);
        channel.write(bytes.array());
    }

    static long[] readCounts(ControlChannel channel, int qps) {
        long[] lists = new long[qps];
        channel.read(qps * Long.BYTES, "its message counts").asLongBuffer().get(lists);
        if (Arrays.stream(lists).anyMatch(count -> count < 0)) {
            throw CommandException.failure("the client sent a negative message count");
        }
        return lists;
    }

    static void write(ControlChannel channel, Outcome outcome) {
        channel.write(ByteBuffer.allocate(Long.BYTES + 1)
                .putLong(outcome.retransmits())
                .put((byte) (outcome.batched() ? 1 : 0))
                .array());
    }

    static Outcome readOutcome(ControlChannel channel) {
        ByteBuffer bytes = channel.read(Long.BYTES + 1, "word that the data was right");
        return new Outcome(bytes.getLong(), bytes.get() != 0);
    }

    private static byte[] hello(TestPlan.Test test) {
        return Arrays.copyOf((PROTOCOL + test).getBytes(StandardCharsets.US_ASCII), HELLO_BYTES);
    }
}
