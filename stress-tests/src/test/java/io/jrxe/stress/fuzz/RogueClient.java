package io.jrxe.stress.fuzz;

import static io.jrxe.uverbs.kit.Verbs.command;

import io.jrxe.uverbs.abi.ShimRequest;
import io.jrxe.uverbs.abi.XrcNote;
import io.jrxe.uverbs.daemon.StandInHost;
import io.jrxe.uverbs.kit.CStruct;
import io.jrxe.uverbs.kit.Cm;
import io.jrxe.uverbs.kit.Loopback;
import io.jrxe.uverbs.kit.Ring;
import io.jrxe.uverbs.kit.StandIn;
import io.jrxe.uverbs.kit.Verbs;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Makes calls that are nearly right, from a process that has a working connection to start with. */
final class RogueClient {
    private static final int BODY = ShimRequest.HEADER_BYTES - Integer.BYTES;
    private static final int PORT = 7471;
    private static final int XRC_SEND = 9;
    private static final List<ShimRequest.Kind> KINDS = List.of(ShimRequest.Kind.values());
    private static final List<Integer> TYPES = List.of(Verbs.RC, Verbs.UC, Verbs.UD);
    private static final byte[] GROUP =
            ByteBuffer.allocate(16).putLong(8, 0xFFFF_E000_0001L).array();
    private static final List<String> BY_HANDLE = List.of(
            "query_device",
            "query_port",
            "get_context",
            "alloc_pd",
            "dealloc_pd",
            "destroy_ah",
            "dereg_mr",
            "dealloc_mw",
            "create_comp_channel",
            "destroy_cq",
            "req_notify_cq",
            "query_qp",
            "destroy_qp",
            "modify_srq",
            "query_srq",
            "destroy_srq",
            "close_xrcd",
            "attach_mcast",
            "detach_mcast");
    private static final List<String> BY_ID = List.of(
            "destroy_id",
            "query_route",
            "listen",
            "reject",
            "disconnect",
            "init_qp_attr",
            "set_option",
            "notify",
            "leave_mcast",
            "migrate_id",
            "accept");

    private final StandInHost host;
    private final Choices choices;
    private final Loopback own;
    private final Loopback bystander;
    private final StandIn process;
    private final Verbs verbs;
    private final List<Cm> channels = new ArrayList<>();
    private final List<Verbs.Qp> qps = new ArrayList<>();
    private final List<Verbs.Queue> cqs = new ArrayList<>();
    private final List<Verbs.Region> regions = new ArrayList<>();
    private final List<Ring> receiveRings = new ArrayList<>();
    private final BitSet registered = new BitSet();
    private long addressHandle;
    private long windowKey;
    private int xrcDomain;
    private long newestId;
    private ShimRequest.Kind lastKind;

    RogueClient(StandInHost host, Choices choices, Loopback bystander) {
        this.host = host;
        this.choices = choices;
        this.bystander = bystander;
        own = new Loopback(host, 2, choices.among(TYPES));
        process = own.process;
        verbs = own.verbs;
        cqs.add(own.cq);
        for (Verbs.Region region : List.of(own.near, own.far)) {
            regions.add(region);
            registered.set((int) region.address(), (int) region.address() + 3000);
            process.memory.put((int) region.address(), choices.bytes(2));
        }
        regions.add(bystander.far);
        List.of(own.requester, own.responder).forEach(this::adopt);
        channels.add(new Cm(process));
        channels.get(0).listen(channels.get(0).createId(Cm.TCP, 1), PORT);
        process.editStruct = this::edit;
        process.editMessage = this::edit;
    }

    void step() {
        switch (choices.below(16)) {
            case 0, 1 -> host.pass(Duration.ofNanos(1L << (10 + choices.below(26))));
            case 2, 3, 4 -> postSend();
            case 5 -> verbs.postReceive(choices.among(receiveRings), 1, choices.among(regions), 2000);
            case 6 -> scribble();
            case 7, 8 -> create();
            case 9 -> change();
            case 10, 11 -> byHandle();
            case 12 -> useDescriptor();
            default -> manageConnection();
        }
    }

    /** Opening a descriptor that is no file is the one honest cause of EIO. */
    boolean hasOpened() {
        return lastKind == ShimRequest.Kind.OPEN_VERBS;
    }

    void requireOnlyRegisteredMemoryChanged() {
        for (int at = registered.nextClearBit(0);
                at < process.memory.capacity();
                at = registered.nextClearBit(at + 1)) {
            if (process.memory.get(at) != 0) {
                throw new AssertionError("broken: only memory that is registered for writing changes: " + at);
            }
        }
    }

    void exit() {
        process.close();
    }

    private void postSend() {
        Verbs.Qp qp = choices.among(qps);
        Verbs.Region remote = choices.among(regions);
        int opcode = choices.below(16);
        CStruct request = Verbs.request(qp, 1, opcode, choices.among(regions), remote, 8 << choices.below(9));
        request.set("wr.send_flags", choices.oneIn(2) ? choices.u8() : Verbs.SIGNALED)
                .set("wr.ex.imm_data", windowKey);
        if (qp.type() == Verbs.UD) {
            request.set("wr.wr.ud.remote_qpn", choices.among(qps).number())
                    .set("wr.wr.ud.remote_qkey", Verbs.QKEY)
                    .set("wr.wr.ud.ah_num", addressHandle);
        } else if (opcode == 5 || opcode == 6) {
            request.set("wr.wr.atomic.rkey", remote.key());
        } else if (opcode == 8) {
            request.set("wr.wr.mw.length", 64)
                    .set("wr.wr.mw.mr_lkey", remote.key())
                    .set("wr.wr.mw.mw_rkey", windowKey)
                    .set("wr.wr.mw.rkey", windowKey + 1)
                    .set("wr.wr.mw.access", 6);
            regions.add(new Verbs.Region(0, remote.address(), windowKey + 1));
        }
        if (choices.oneIn(3)) {
            qp.sends().publish();
            verbs.ringDoorbell(qp);
        } else {
            verbs.post(qp, request);
        }
    }

    private void scribble() {
        Ring ring = switch (choices.below(3)) {
            case 0 -> choices.among(qps).sends();
            case 1 -> choices.among(receiveRings);
            default -> choices.among(cqs).ring();
        };
        if (choices.oneIn(2)) {
            ring.header.bytes.put(choices.below(Math.min(4096, ring.header.bytes.capacity())), (byte) choices.u8());
        } else {
            String field = choices.among(ring.header.fields());
            ring.header.set(field, choices.around(ring.header.get(field) + choices.below(3) - 1));
        }
    }

    private void create() {
        switch (choices.below(8)) {
            case 0 -> regions.add(verbs.register(own.pd, 97L * choices.u8(), 41L * choices.u8(), choices.below(64)));
            case 1 -> cqs.add(verbs.createCq(choices.below(9), choices.oneIn(2) ? own.channel : -1, 5));
            case 2 -> receiveRings.add(verbs.createSrq(own.pd, 3, note()).ring());
            case 3 ->
                windowKey = verbs.run(
                                command("alloc_mw").set("pd_handle", own.pd).set("mw_type", 1 + choices.below(2)))
                        .get("rkey");
            case 4 ->
                addressHandle = verbs.run(command("create_ah")
                                .set("pd_handle", own.pd)
                                .set("attr.grh.dgid", choices.oneIn(4) ? GROUP : Verbs.OWN_GID)
                                .set("attr.is_global", 1)
                                .set("attr.port_num", 1))
                        .get("ah_handle");
            case 5 ->
                xrcDomain = (int) verbs.run(command("open_xrcd")
                                .set("fd", choices.below(5) - 1)
                                .set("oflags", 0x40))
                        .get("xrcd_handle");
            default -> {
                CStruct command = Verbs.qpFor(
                                own.pd, choices.among(cqs), choices.oneIn(4) ? XRC_SEND : choices.among(TYPES))
                        .set("is_srq", choices.oneIn(3) ? 1 : 0)
                        .set("srq_handle", choices.below(12));
                Verbs.Qp made = verbs.createQp(command, note());
                adopt(made);
                verbs.connect(
                        made,
                        choices.oneIn(2)
                                ? made.number() + 1
                                : choices.among(qps).number());
            }
        }
    }

    private XrcNote note() {
        long detail = choices.oneIn(2) ? own.cq.handle() : choices.among(qps).number();
        return choices.oneIn(3)
                ? new XrcNote(choices.among(XrcNote.Kind.values()), xrcDomain, (int) detail)
                : StandIn.NO_NOTE;
    }

    private void change() {
        Verbs.Qp qp = choices.among(qps);
        switch (choices.below(4)) {
            case 0 -> cqs.add(verbs.resize(choices.among(cqs), choices.below(70)));
            case 1 -> verbs.connect(qp, choices.among(qps).number());
            default -> verbs.moveTo(qp, choices.below(7));
        }
    }

    private void byHandle() {
        CStruct command = command(choices.among(BY_HANDLE));
        command.fields().stream()
                .filter(field -> !field.equals("response"))
                .forEach(field -> command.set(field, choices.below(12)));
        verbs.run(command.has("gid") ? command.set("gid", GROUP) : command);
    }

    private void useDescriptor() {
        int descriptor = 3 + choices.below(7);
        switch (choices.below(6)) {
            case 0, 1 -> process.read(descriptor, "ib_uverbs_async_event_desc");
            case 2 -> process.close(descriptor);
            case 3 -> choices.among(cqs).ring().poll().ifPresent(completion -> {});
            default -> {
                ByteBuffer body = StandIn.buffer(8).putInt(choices.below(12)).putInt(choices.u8());
                process.call(choices.among(KINDS), descriptor, body, 0);
            }
        }
    }

    private void manageConnection() {
        Cm cm = choices.among(channels);
        long id = choices.oneIn(2) ? choices.below(6) : newestId;
        switch (choices.below(10)) {
            case 0, 1 -> {
                newestId = cm.createId(choices.among(List.of(Cm.TCP, Cm.TCP, Cm.UDP, Cm.IB)), 9);
                if (choices.oneIn(4)) {
                    cm.listen(newestId, PORT + choices.below(2));
                } else {
                    cm.resolve(newestId, PORT + choices.below(2));
                    cm.run(
                            "connect",
                            Cm.terms("connect", newestId, choices.among(qps).number()));
                    host.settle();
                }
            }
            case 2, 3, 4 -> newestId = cm.event().get("id");
            case 5 ->
                cm.run(
                        "accept",
                        Cm.terms("accept", id, choices.among(qps).number()).set("uid", 9));
            case 6 -> {
                if (choices.oneIn(2)) {
                    channels.add(new Cm(process));
                } else {
                    byte[] group = Cm.address(0xE000_0001, 0);
                    cm.run(
                            "join_ip_mcast",
                            Cm.command("join_ip_mcast").set("id", id).set("addr", group));
                }
            }
            default -> {
                String name = choices.among(BY_ID);
                CStruct command = Cm.command(name).set("id", id);
                if (command.has("fd")) {
                    command.set("fd", choices.among(channels).descriptor);
                } else if (command.has("optval")) {
                    command.set("optval", own.near.address())
                            .set("optname", choices.below(4))
                            .set("optlen", choices.below(5));
                } else if (command.has("qp_state")) {
                    command.set("qp_state", choices.below(4));
                }
                cm.run(name, command);
            }
        }
    }

    private void adopt(Verbs.Qp qp) {
        qps.add(qp);
        receiveRings.add(qp.receives());
    }

    private void edit(CStruct struct) {
        while (choices.oneIn(5)) {
            String field = choices.among(struct.fields());
            struct.set(field, choices.oneIn(3) ? choices.u8() : choices.around(struct.get(field) + 1));
        }
    }

    /** Damages a message, and then looks at what it has become. */
    private byte[] edit(byte[] original) {
        byte[] message = original;
        if (choices.oneIn(12)) {
            message = Arrays.copyOf(original, Math.max(BODY, original.length + choices.below(32) - 16));
            do {
                message[choices.below(message.length)] ^= (byte) choices.u8();
            } while (choices.oneIn(2));
        }
        ByteBuffer bytes = ByteBuffer.wrap(message).order(ByteOrder.nativeOrder());
        lastKind = KINDS.get(Math.floorMod(bytes.getInt(0), KINDS.size()));
        if (is(bytes, "reg_mr", "IB_USER_VERBS_CMD_REG_MR")) {
            noteRegistration(commandIn(bytes, "reg_mr"));
        } else if (is(bytes, "modify_qp", "IB_USER_VERBS_CMD_MODIFY_QP")) {
            // RoCE lets any QP at the peer's address speak for the peer.
            CStruct command = commandIn(bytes, "modify_qp");
            if (List.of(bystander.requester.number(), bystander.responder.number())
                    .contains(command.get("dest_qp_num"))) {
                command.set("dest_qp_num", 2);
            }
        }
        return message;
    }

    private void noteRegistration(CStruct command) {
        long start = command.get("start");
        long length = command.get("length");
        boolean inside = start >= StandIn.WRITABLE && start < StandIn.READ_ONLY && length > 0;
        if (inside && length <= StandIn.READ_ONLY - start && (command.get("access_flags") & 1) != 0) {
            registered.set((int) start, (int) (start + length));
        }
    }

    private static boolean is(ByteBuffer message, String name, String number) {
        return message.capacity() >= BODY + 8 + CStruct.figure("ib_uverbs_" + name) - (name.equals("reg_mr") ? 0 : 4)
                && message.getInt(BODY) == CStruct.figure(number);
    }

    private static CStruct commandIn(ByteBuffer message, String name) {
        return new CStruct("ib_uverbs_" + name, message.duplicate().position(BODY + 8));
    }
}
