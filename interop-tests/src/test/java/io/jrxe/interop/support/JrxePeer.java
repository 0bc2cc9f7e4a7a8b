package io.jrxe.interop.support;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.Profile;
import io.jrxe.engine.UdpFabric;
import io.jrxe.engine.UdpOptions;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpEndpoint;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.WindowBinding;
import io.jrxe.verbs.WorkCompletion;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The verbs of {@code rc-peer.py} on jrxe's public API, so that a test can give either side either role. These differ:
 *
 * <pre>
 * open size bind profile offload   -> also active_mtu batching
 * connect ... [traffic_class=0]
 * flush address rkey length        -> id; for global visibility
 * capture file                     records until the peer is closed
 * </pre>
 */
final class JrxePeer implements AutoCloseable {
    private static final int ROCE_PORT = 4791;
    private static final int QUEUE_DEPTH = 1024;

    private final UdpFabric fabric;
    private final ByteBuffer memory;
    private final MemoryRegion region;
    private final Map<String, CompletionQueue> queues;
    private final QueuePair qp;
    private long nextId;

    JrxePeer(PeerRequest open) throws IOException {
        memory = ByteBuffer.allocate(open.integer("size")).order(ByteOrder.LITTLE_ENDIAN);
        fabric = UdpFabric.bind(
                new InetSocketAddress(InetAddress.getByName(open.text("bind")), ROCE_PORT),
                DeviceOptions.defaults().profile(Profile.valueOf(open.text("profile"))),
                Boolean.parseBoolean(open.text("offload"))
                        ? UdpOptions.defaults()
                        : UdpOptions.defaults().noOffload());
        ProtectionDomain pd = fabric.device().allocPd();
        region = pd.regMr(
                memory,
                Access.LOCAL_WRITE,
                Access.REMOTE_WRITE,
                Access.REMOTE_READ,
                Access.REMOTE_ATOMIC,
                Access.MW_BIND);
        queues = Map.of(
                "send", fabric.device().createCq(QUEUE_DEPTH),
                "receive", fabric.device().createCq(QUEUE_DEPTH));
        qp = pd.createQp(QpInit.rc(queues.get("send"), queues.get("receive"))
                .maxSendWr(QUEUE_DEPTH)
                .maxRecvWr(QUEUE_DEPTH)
                .signalAll());
    }

    Map<?, ?> describe() {
        return Map.of(
                "qpn", qp.qpNumber(),
                "gid", fabric.device().gids().get(0),
                "address", Long.toUnsignedString(region.address()),
                "rkey", Integer.toUnsignedString(region.rkey()),
                "active_mtu", fabric.device().queryPort().activeMtu().bytes(),
                "batching", fabric.isBatching());
    }

    Map<?, ?> run(PeerRequest request) throws IOException {
        switch (request.verb()) {
            case "connect" -> connect(request);
            case "capture" -> fabric.device().capture(Path.of(request.text("file")));
            case "fill" ->
                memory.put(
                        request.integer("offset"),
                        PeerData.pattern(request.integer("seed"), request.integer("length")));
            default -> {
                return answer(request);
            }
        }
        return Map.of();
    }

    @Override
    public void close() {
        fabric.close();
    }

    private Map<?, ?> answer(PeerRequest request) {
        return switch (request.verb()) {
            case "digest" -> digest(request);
            case "word" -> word(request);
            case "poll" -> poll(request);
            case "state" -> Map.of("state", qp.state());
            case "counters" -> fabric.device().counters();
            case "bind" -> bind(request);
            case "atomic_write" ->
                postOne(SendWr.atomicWrite(
                        nextId, remote(request), memory.slice(request.integer("offset"), Long.BYTES)));
            case "flush" ->
                postOne(SendWr.flush(nextId, remote(request), request.number("length"), Access.FLUSH_GLOBAL));
            default -> post(request);
        };
    }

    private void connect(PeerRequest request) throws IOException {
        AddressVector address = AddressVector.to(Gid.of(InetAddress.getByName(request.text("gid"))))
                .trafficClass(request.integer("traffic_class", 0));
        qp.connect(
                new QpEndpoint(
                        address,
                        request.integer("qpn"),
                        request.integer("receive_psn", 0),
                        Mtu.of(request.integer("mtu", 1024))),
                QpChange.settings()
                        .sqPsn(request.integer("send_psn", 0))
                        .maxRdAtomic(request.integer("ord", 1))
                        .maxDestRdAtomic(request.integer("ird", 1))
                        .timeout(request.integer("timeout", 18))
                        .retryCount(request.integer("retry", 7))
                        .rnrRetry(request.integer("rnr_retry", 7))
                        .minRnrTimer(request.integer("rnr_timer", 12)));
    }

    private Map<?, ?> digest(PeerRequest request) {
        byte[] bytes = new byte[request.integer("length")];
        memory.get(request.integer("offset"), bytes);
        return Map.of("sha256", PeerData.digest(bytes));
    }

    private Map<?, ?> word(PeerRequest request) {
        int offset = request.integer("offset");
        if (request.has("value")) {
            memory.putLong(offset, request.number("value"));
        }
        return Map.of("value", Long.toUnsignedString(memory.getLong(offset)));
    }

    private Map<?, ?> poll(PeerRequest request) {
        WorkCompletion completion =
                queues.get(request.text("queue")).await(Duration.ofSeconds(request.integer("seconds", 60)));
        Map<String, Object> fields = new HashMap<>(Map.of("id", completion.wrId(), "status", completion.status()));
        if (completion.isSuccess()) {
            fields.put("opcode", completion.opcode());
            fields.put("length", completion.byteLength());
        } else {
            fields.put("explanation", completion.explanation().replace(' ', '_'));
        }
        if (completion.hasImmediate()) {
            fields.put("immediate", Integer.toUnsignedString(completion.immediate()));
        }
        completion.invalidatedKey().ifPresent(key -> fields.put("invalidated", Integer.toUnsignedString(key)));
        return fields;
    }

    private Map<?, ?> bind(PeerRequest request) {
        MemoryWindow window = qp.pd().allocMw(MemoryWindow.Type.TYPE_2);
        WindowBinding binding = WindowBinding.of(
                region, request.number("offset"), request.number("length"), Access.REMOTE_READ, Access.REMOTE_WRITE);
        int tag = (window.rkey() + 1) & 0xFF;
        return Map.of(
                "id", postOne(SendWr.bindMw(nextId, window, tag, binding)).get("id"),
                "address", Long.toUnsignedString(binding.address()),
                "rkey", Integer.toUnsignedString(window.rkey(tag)));
    }

    private Map<?, ?> postOne(SendWr request) {
        qp.postSend(request);
        return Map.of("id", nextId++);
    }

    private static RemoteAddress remote(PeerRequest request) {
        return new RemoteAddress(request.number("address"), request.integer("rkey"));
    }

    /** Makes one of a list of work requests. {@code shift} is its distance in bytes from the first. */
    private interface Maker {
        SendWr make(long id, Sge local, long shift);
    }

    private Map<?, ?> post(PeerRequest request) {
        long offset = request.number("offset");
        long length = request.integer("length", Long.BYTES);
        List<Sge> ranges = IntStream.range(0, request.integer("count", 1))
                .mapToObj(n -> region.sge(offset + n * length, length))
                .toList();
        long firstId = nextId;
        nextId += ranges.size();
        IntStream numbers = IntStream.range(0, ranges.size());
        if (request.verb().equals("receive")) {
            qp.postRecv(
                    numbers.mapToObj(n -> RecvWr.of(firstId + n, ranges.get(n))).toList());
        } else {
            Maker maker = withImmediate(request, maker(request));
            qp.postSend(numbers.mapToObj(n -> maker.make(firstId + n, ranges.get(n), n * length))
                    .toList());
        }
        return Map.of("id", firstId);
    }

    private static Maker withImmediate(PeerRequest request, Maker plain) {
        if (!request.has("immediate")) {
            return plain;
        }
        int immediate = request.integer("immediate");
        return (id, local, shift) -> plain.make(id, local, shift).withImmediate(immediate);
    }

    private static Maker maker(PeerRequest request) {
        if (request.verb().equals("send") && request.has("invalidate")) {
            int key = request.integer("invalidate");
            return (id, local, shift) -> SendWr.send(id, local).withInvalidate(key);
        }
        if (request.verb().equals("send")) {
            return (id, local, shift) -> SendWr.send(id, local);
        }
        RemoteAddress remote = remote(request);
        return switch (request.verb()) {
            case "write" -> (id, local, shift) -> SendWr.write(id, remote.plus(shift), local);
            case "read" -> (id, local, shift) -> SendWr.read(id, remote.plus(shift), local);
            case "fetch_add" -> {
                long add = request.number("add");
                yield (id, local, shift) -> SendWr.fetchAdd(id, remote, add, local);
            }
            case "compare_swap" -> {
                long compare = request.number("compare");
                long swap = request.number("swap");
                yield (id, local, shift) -> SendWr.compareSwap(id, remote, compare, swap, local);
            }
            default -> throw new IllegalArgumentException("no verb " + request.verb());
        };
    }
}
