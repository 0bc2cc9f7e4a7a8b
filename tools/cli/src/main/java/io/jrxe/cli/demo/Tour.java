package io.jrxe.cli.demo;

import io.jrxe.cli.device.Completions;
import io.jrxe.cli.device.TestData;
import io.jrxe.cli.support.CommandException;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.wire.Opcode;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** The demo's connection, and the steps that it takes. */
final class Tour {
    private static final Mtu MTU = Mtu.MTU_1024;
    private static final int FIRST_PSN = 100;
    private static final int MESSAGE_BYTES = 3000;
    private static final int LOSSY_BYTES = 4096;
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final DemoDevices devices;
    private final long seed;
    private final End requester;
    private final End responder;

    /** @param action carries the step out, fails the command unless the data is right, and says what it checked */
    record Step(String name, String title, String story, Supplier<String> action) {}

    private static final class End {
        final ByteBuffer memory = TestData.allocate(LOSSY_BYTES);
        final MemoryRegion region;
        final Completions completions;
        final QueuePair qp;

        End(Device device) {
            ProtectionDomain pd = device.allocPd();
            region = pd.regMr(memory, Access.all());
            completions = new Completions(device, 2, false, PATIENCE);
            qp = pd.createQp(QpInit.rc(completions.queue())
                    .maxSendWr(1)
                    .maxRecvWr(1)
                    .maxSendSge(1)
                    .maxRecvSge(1)
                    .maxInlineData(0));
        }

        void connect(End peer, int timeout) {
            qp.connect(
                    peer.qp.endpoint(),
                    QpChange.settings()
                            .pathMtu(MTU)
                            .sqPsn(FIRST_PSN)
                            .rqPsn(FIRST_PSN)
                            .timeout(timeout));
        }

        ByteBuffer first(int bytes) {
            return memory.slice(0, bytes);
        }
    }

    Tour(DemoDevices devices, long seed) {
        this.devices = devices;
        this.seed = seed;
        requester = new End(devices.requester());
        responder = new End(devices.responder());
        requester.connect(responder, devices.timeout());
        responder.connect(requester, devices.timeout());
    }

    String introduction() {
        return "Two RDMA devices are joined by " + devices.where() + ".\n" + """
                Each has a queue pair (QP), and the two QPs form a reliable connection (RC).
                The requester's program posts work requests. Its device cuts them into packets,
                numbers these with packet sequence numbers (PSNs), and reports a completion once
                the responder has answered. In the ladders, time runs downwards.""";
    }

    List<Step> steps() {
        return List.of(
                new Step("send", "SEND: a message for the other program", """
                        The responder's program has posted a receive, which says where the next message
                        is to go. This one fits in one packet, hence ONLY. The ACK names its PSN. Both
                        programs get a completion.
                        """, this::send),
                new Step(
                        "write",
                        "RDMA WRITE: straight into the other side's memory",
                        """
                        The requester names a remote address, and a key (rkey) that proves its right to
                        it. At 1024 bytes a packet (the path MTU), 3000 bytes take FIRST, MIDDLE and
                        LAST. One ACK covers all PSNs up to its own. The other program is not told.
                        """,
                        () -> write(2, MESSAGE_BYTES)),
                new Step("read", "RDMA READ: fetching it back", """
                        One small request draws three responses, which also serve as its ACK. Each takes
                        a PSN, so the next request skips ahead by three.
                        """, this::read),
                new Step("atomic", "An atomic: fetch-and-add", """
                        The responder's device adds to a 64-bit word and returns the old value. It keeps
                        that answer, so that a repeated request gets it again without a second addition.
                        """, this::fetchAdd),
                new Step("loss", "A lost packet, and the recovery", """
                        The link now loses the second packet of a WRITE. The responder sees a gap in the
                        PSNs, sends one NAK with the PSN it expects, and drops what is out of order.
                        The requester goes back and sends everything from there again (go-back-N). Its
                        program sees only success.
                        """, this::loseAPacket));
    }

    private String send() {
        // Wireshark tries a SEND as RPC over RDMA, and calls a very short one malformed.
        String text = "Hello from the other queue pair!";
        byte[] message = text.getBytes(StandardCharsets.US_ASCII);
        requester.memory.put(0, message);
        responder.qp.postRecv(RecvWr.of(1, responder.region.sge()));
        complete(SendWr.send(1, requester.region.sge(0, message.length)));
        int received = (int) responder.completions.next().byteLength();
        TestData.requireEqual("the SEND", ByteBuffer.wrap(message), responder.first(received));
        return "the responder received \"" + text + "\".";
    }

    private String write(int wrId, int bytes) {
        ByteBuffer data = TestData.fill(requester.first(bytes), seed + wrId);
        complete(SendWr.write(wrId, responder.region.remote(), requester.region.sge(0, bytes)));
        TestData.requireEqual("the WRITE", data, responder.first(bytes));
        return "all " + bytes + " bytes are in the responder's memory.";
    }

    private String read() {
        requester.memory.put(0, new byte[MESSAGE_BYTES]);
        complete(SendWr.read(3, responder.region.remote(), requester.region.sge(0, MESSAGE_BYTES)));
        TestData.requireEqual("the READ", responder.first(MESSAGE_BYTES), requester.first(MESSAGE_BYTES));
        return "all " + MESSAGE_BYTES + " bytes came back into a cleared buffer.";
    }

    private String fetchAdd() {
        long before = 40;
        long amount = 2;
        responder.memory.putLong(0, before);
        complete(SendWr.fetchAdd(4, responder.region.remote(), amount, requester.region.sge(0, Long.BYTES)));
        long fetched = requester.memory.getLong(0);
        long after = responder.memory.getLong(0);
        String outcome = "adding " + amount + " to " + before + " returned " + fetched + " and left " + after;
        if (fetched != before || after != before + amount) {
            throw CommandException.failure("wrong data: " + outcome);
        }
        return outcome + ".";
    }

    private String loseAPacket() {
        devices.requester()
                .inject(FaultRule.drop().opcode(Opcode.RC_RDMA_WRITE_MIDDLE).nth(1));
        return write(5, LOSSY_BYTES);
    }

    private void complete(SendWr request) {
        requester.qp.postSend(request.signaled());
        requester.completions.next();
    }
}
