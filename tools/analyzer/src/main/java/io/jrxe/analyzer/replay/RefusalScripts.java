package io.jrxe.analyzer.replay;

import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Code;
import io.jrxe.wire.Header;
import io.jrxe.wire.Operation;
import io.jrxe.wire.Syndrome;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** Scripts that end in the capture's fatal NAK. The wire does not say why it was sent, so there is one for each likely cause. */
final class RefusalScripts {
    private static final int MAX_READS = 64;
    private static final int MAX_INJECTED = 16;

    private final Excerpt excerpt;
    private final int syndrome;
    private final List<ScriptText> scripts = new ArrayList<>();

    private RefusalScripts(Excerpt excerpt, int syndrome) {
        this.excerpt = excerpt;
        this.syndrome = syndrome;
    }

    /** The likeliest first. There is none if the finding's packet drew no fatal NAK. */
    static Stream<ScriptText> of(Excerpt excerpt) {
        return excerpt.answers(0)
                .map(Packet::syndrome)
                .filter(syndrome ->
                        syndrome >= Syndrome.INVALID_REQUEST && syndrome <= Syndrome.REMOTE_OPERATIONAL_ERROR)
                .limit(1)
                .flatMap(syndrome -> new RefusalScripts(excerpt, syndrome).write());
    }

    private Stream<ScriptText> write() {
        // What the packets alone bring about needs no guess.
        if (syndrome == Syndrome.INVALID_REQUEST) {
            injected();
        }
        Stage stage = Stage.of(excerpt, 1, 0);
        if (stage != null) {
            if (excerpt.finding.code() == Code.RPC_CHUNK_INVALIDATED) {
                invalidated();
            } else if (syndrome == Syndrome.REMOTE_ACCESS_ERROR) {
                access(stage);
            } else if (stage.struck.operation() == Operation.SEND) {
                shortReceive(stage);
            } else if (stage.struck.operation().needsResponderResource()) {
                depth(stage);
            }
            played();
        }
        return scripts.stream();
    }

    private String nak() {
        return switch (syndrome) {
            case Syndrome.INVALID_REQUEST -> "NAK_INVALID_REQUEST";
            case Syndrome.REMOTE_ACCESS_ERROR -> "NAK_REMOTE_ACCESS_ERROR";
            default -> "NAK_REMOTE_OPERATIONAL_ERROR";
        };
    }

    private void fail(Stage stage, ScriptText script, String nakLine) {
        String status = switch (syndrome) {
            case Syndrome.INVALID_REQUEST -> "REM_INV_REQ_ERR";
            case Syndrome.REMOTE_ACCESS_ERROR -> "REM_ACCESS_ERR";
            default -> "REM_OP_ERR";
        };
        stage.complete(
                script.say("The responder refuses it, and the connection ends.").line(nakLine), status);
        scripts.add(script.line("expect qp requester ERR"));
    }

    private void refuse(Stage stage, String title, String responder, String cause, String fields) {
        ScriptText script = stage.declare(title, "", responder).say(cause);
        stage.post(script, fields);
        fail(stage, script.line(stage.request(0)), stage.response(nak(), 0));
    }

    private void access(Stage stage) {
        Packet refused = excerpt.requests.getOrDefault(0, stage.struck.sample());
        List<Packet> sameKey = excerpt.requests.headMap(stage.struck.first()).values().stream()
                .filter(earlier -> key(earlier) >= 0 && key(earlier) == key(refused))
                .toList();
        int length = Math.max(
                stage.struck.length(stage.mtu), stage.struck.operation().isAtomic() ? Long.BYTES : 0);
        if (sameKey.isEmpty() && excerpt.finding.code() != Code.RPC_CHUNK_OVERRUN) {
            refuse(
                    stage,
                    "A request has a wrong key",
                    stage.receives(),
                    "No earlier request in the capture worked with its key, so this script takes the key to be wrong.",
                    " rkey=responder+1");
        } else {
            refuse(
                    stage,
                    "A request reaches past the end of its region",
                    stage.receives(),
                    "Its key is known to be good, so this script takes the range to be wrong.",
                    " va=responder+" + (stage.regionSize() - length / 2 / Long.BYTES * Long.BYTES));
        }
    }

    private void invalidated() {
        Stage stage = Objects.requireNonNull(Stage.of(excerpt, 0, 0));
        ScriptText script = stage.declare("A request comes after its key was invalidated", "", "")
                .line("region chunk on=responder size=128k fast")
                .say("The responder is the RPC client. It registers a chunk for one call, and the call ends.")
                .line("post responder REG_MR region=chunk access=local_write,remote_write,remote_read")
                .line("expect completion responder REG_MR")
                .line("post responder INVALIDATE rkey=chunk")
                .line("expect completion responder INVALIDATE")
                .say("The server still uses the chunk.");
        stage.post(script, " va=chunk");
        fail(stage, script.line(stage.request(0)), stage.response(nak(), 0));
    }

    private static long key(Packet packet) {
        if (packet.has(Header.RETH)) {
            return Integer.toUnsignedLong(packet.view().reth().remoteKey());
        }
        return packet.has(Header.ATOMIC_ETH)
                ? Integer.toUnsignedLong(packet.view().atomicEth().remoteKey())
                : -1;
    }

    private void shortReceive(Stage stage) {
        Stage alone = Objects.requireNonNull(Stage.of(excerpt, 0, 0));
        int room = Math.max(-alone.struck.first() * stage.mtu, Math.min(stage.mtu, alone.struck.length(stage.mtu)) / 2);
        boolean linux = syndrome == Syndrome.REMOTE_OPERATIONAL_ERROR;
        refuse(
                alone,
                "A SEND is longer than its receive",
                (linux ? " profile=linux" : "") + " recv=1 recv_size=" + room,
                "The receive ends where the refused packet begins or within it."
                        + (linux ? " Only Linux's rxe answers that with this NAK." : ""),
                "");
    }

    private void depth(Stage stage) {
        if (Stage.count(
                        Work.of(excerpt),
                        work -> work.first() < stage.struck.first()
                                && work.operation().needsResponderResource())
                == 0) {
            refuse(
                    stage,
                    "The responder allows no READs or atomics",
                    " ird=0" + stage.receives(),
                    "This is the first of them, so this script takes max_dest_rd_atomic to be 0. A missing access flag looks the same.",
                    "");
            return;
        }
        int negotiated = excerpt.requester.negotiatedDepth();
        int held = Math.min(
                MAX_READS,
                negotiated > 0
                        ? negotiated
                        : Math.max(1, excerpt.requester.work().peakOutstanding() - 1));
        Stage full = Objects.requireNonNull(Stage.of(excerpt, held, 0));
        ScriptText script = full.declare(
                "More READs are outstanding than the responder holds",
                "",
                " ird=" + Stage.count(full.before, work -> work.operation().needsResponderResource())
                        + full.receives());
        full.post(
                script.say("The responder is slow, so every slot is still taken when the last request comes.")
                        .line("fault responder stall"),
                "");
        fail(full, script.line(full.request(0)).line("wait 10us").line("heal responder"), full.response(nak(), 0));
    }

    /** The captured packets themselves, for those that no working requester would send. */
    private void injected() {
        List<Packet> packets = new ArrayList<>();
        for (int offset = 0; offset > -MAX_INJECTED && excerpt.requests.containsKey(offset); offset--) {
            Packet packet = Objects.requireNonNull(excerpt.requests.get(offset));
            if (offset < 0 && packet.endsMessage()) {
                break;
            }
            packets.add(0, packet);
        }
        if (packets.isEmpty()
                || (packets.size() == MAX_INJECTED && !packets.get(0).startsMessage())) {
            return;
        }
        int negotiated = excerpt.connection.mtu();
        ScriptText script = new ScriptText(excerpt.finding, "A request breaks the transport's rules")
                .line("peer requester sq_psn=" + packets.get(0).psn())
                .line("node responder mtu=" + (negotiated > 0 ? negotiated : excerpt.mtu())
                        + " size=4M recv=2 recv_size=128k")
                .say("These are the captured packets' opcodes and sizes.");
        packets.forEach(packet -> script.line(injection(packet)));
        scripts.add(script.say("The responder refuses the last, and the connection ends.")
                .line("responder > requester ... " + nak() + " psn=" + excerpt.psn(0))
                .line("expect qp responder ERR"));
    }

    private static String injection(Packet packet) {
        long misalignment =
                packet.has(Header.ATOMIC_ETH) ? packet.view().atomicEth().virtualAddress() & 7 : 0;
        return "requester > responder " + ScriptText.name(Objects.requireNonNull(packet.opcode())) + " psn="
                + packet.psn()
                + " payload=" + packet.payloadLength()
                + (packet.remoteLength() >= 0 ? " length=" + packet.remoteLength() : "")
                + (misalignment > 0 ? " va=responder+" + misalignment : "");
    }

    private void played() {
        Stage stage = Objects.requireNonNull(Stage.of(excerpt, 0, 0));
        ScriptText script = stage.declareRequester(
                        "The responder answers "
                                + nak().toLowerCase(Locale.ROOT)
                                        .replace('_', ' ')
                                        .replace("nak", "NAK"),
                        "")
                .line("peer responder")
                .say("The capture does not show why, so the script plays the responder.");
        stage.post(script, "");
        int from = stage.struck.isRead() ? stage.struck.first() : 0;
        script.line(stage.request(from));
        for (int offset = from; offset < 0; offset++) {
            script.line("responder > requester READ_RESPONSE_" + (offset == from ? "FIRST" : "MIDDLE") + " psn="
                    + excerpt.psn(offset) + " payload=" + stage.mtu);
        }
        fail(stage, script, stage.response(nak(), 0).replace("... ", ""));
    }
}
