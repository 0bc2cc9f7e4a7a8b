package io.jrxe.cli.perf;

import io.jrxe.cli.device.TestData;
import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.Syntax;
import java.nio.ByteBuffer;
import java.util.Locale;

/**
 * What both ends must agree on. The client chooses it.
 *
 * <p>Work is posted in lists. Each message is cut from one buffer of test data at its own offset and lands in one of a
 * few slots, so that a slot holding any message but the last one meant for it fails the check.
 *
 * @param listLength the work requests in one posted list
 */
record TestPlan(Test test, int size, int qps, int listLength) {
    static final int BYTES = 3 * Integer.BYTES;
    static final int MAX_QPS = 1024;

    /** Lists outstanding on each QP, so that the device never waits for the program. */
    static final int LISTS_IN_FLIGHT = 4;

    /** Lists of receives posted on each QP. */
    static final int RECEIVE_LISTS = 16;

    /** Lists with different data, which take turns. */
    static final int VARIANTS = 7;

    private static final int MAX_LIST_LENGTH = 256;
    private static final int MAX_SLOTS = 8;
    private static final int SHIFT_BYTES = 64;

    enum Test {
        WRITE_BW,
        READ_BW,
        SEND_BW,
        SEND_LAT;

        boolean sends() {
            return this == SEND_BW || this == SEND_LAT;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    TestPlan {
        Syntax.within("--qps", qps, 1, MAX_QPS);
        Syntax.within("--size", size, 1, TestData.MAX_BYTES / qps);
        Syntax.within(
                "--post-list", listLength, 1, test == Test.SEND_LAT ? 1 : Math.min(MAX_LIST_LENGTH, (1 << 16) / qps));
    }

    /** About 512 KiB in one list from each QP: many batches, and yet soon over. */
    static int usualListLength(Test test, int size, int qps) {
        return test == Test.SEND_LAT ? 1 : (int) Math.max(1, Math.min(64, (512 << 10) / ((long) size * qps)));
    }

    static TestPlan read(Test test, ByteBuffer bytes) {
        try {
            return new TestPlan(test, bytes.getInt(), bytes.getInt(), bytes.getInt());
        } catch (CommandException e) {
            throw CommandException.failure("the client asks for too much or too little: " + e.getMessage());
        }
    }

    byte[] toBytes() {
        return ByteBuffer.allocate(BYTES)
                .putInt(size)
                .putInt(qps)
                .putInt(listLength)
                .array();
    }

    int sourceBytes() {
        return size + VARIANTS * listLength * SHIFT_BYTES;
    }

    /** Where in the test data a message starts, given the number of its list and its place in the list. */
    int sourceOffset(long list, int place) {
        return ((int) (list % VARIANTS) * listLength + place) * SHIFT_BYTES;
    }

    /** The slots of one QP. */
    int slots() {
        return Math.min(Math.min(listLength, MAX_SLOTS), TestData.MAX_BYTES / qps / size);
    }

    int slotOffset(int qp, int place) {
        return (qp * slots() + place % slots()) * size;
    }
}
