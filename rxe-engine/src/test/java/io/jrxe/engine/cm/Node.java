package io.jrxe.engine.cm;

import static io.jrxe.verbs.cm.CmEvent.Type.ADDR_RESOLVED;
import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_REQUEST;
import static io.jrxe.verbs.cm.CmEvent.Type.ROUTE_RESOLVED;
import static io.jrxe.wire.cm.CmField.REASON;
import static io.jrxe.wire.cm.CmType.REJ;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.engine.trace.TraceListener;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnParam;
import io.jrxe.verbs.cm.EventChannel;
import io.jrxe.verbs.cm.PortSpace;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.cm.CmType;
import io.jrxe.wire.cm.CmView;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** A device with an event channel, and the CM messages that it has sent, lost ones included. */
final class Node {
    static final int PORT = 7174;
    static final Duration MOMENT = Duration.ofMillis(1);
    static final ConnParam DEFAULTS = ConnParam.defaults();

    final RxeDevice device;
    final ProtectionDomain pd;
    final CompletionQueue cq;
    final EventChannel channel;
    final List<TraceEvent.PacketSent> sent = new ArrayList<>();
    final TraceListener recorder = event -> {
        if (event instanceof TraceEvent.PacketSent packet && packet.qpNumber() == CmView.QP_NUMBER) {
            sent.add(packet);
        }
    };

    private final InProcessFabric fabric;
    private int taken;

    Node(InProcessFabric fabric) {
        this(fabric, DeviceOptions.defaults(), LinkOptions.defaults());
    }

    Node(InProcessFabric fabric, DeviceOptions options, LinkOptions link) {
        this.fabric = fabric;
        device = fabric.openDevice(options.onWarning(warning -> {}), link);
        device.addListener(recorder);
        pd = device.allocPd();
        cq = device.createCq(1024);
        channel = device.createEventChannel();
    }

    static CmView message(Datagram datagram) {
        PacketView view = datagram.view();
        return Objects.requireNonNull(CmView.of(view.buffer(), view.payloadOffset(), view.payloadLength()));
    }

    InetSocketAddress address() {
        return new InetSocketAddress(device.gids().get(0).toInetAddress(), PORT);
    }

    IpAddress ip() {
        return IpAddress.of(address().getAddress());
    }

    CmId listen(PortSpace space, int backlog) {
        CmId id = channel.createId(space);
        id.bind(PORT);
        id.listen(backlog);
        return id;
    }

    CmId listen() {
        return listen(PortSpace.TCP, 0);
    }

    CmId route(PortSpace space, Node to) {
        CmId id = channel.createId(space);
        id.resolveAddress(to.address());
        expect(ADDR_RESOLVED);
        id.resolveRoute();
        expect(ROUTE_RESOLVED);
        return id;
    }

    CmId withQp(CmId id) {
        id.createQp(pd, id.portSpace() == PortSpace.TCP ? QpInit.rc(cq) : QpInit.ud(cq));
        return id;
    }

    CmId connect(Node to, ConnParam parameters) {
        CmId id = withQp(route(PortSpace.TCP, to));
        id.connect(parameters);
        return id;
    }

    CmId acceptNext(ConnParam parameters) {
        CmId id = withQp(expect(CONNECT_REQUEST).id());
        id.accept(parameters);
        return id;
    }

    CmEvent expect(CmEvent.Type type) {
        CmEvent event = channel.getEvent(Duration.ofHours(1)).orElseThrow(() -> new AssertionError("no " + type));
        assertThat(event.type()).as(event.explanation()).isEqualTo(type);
        return event;
    }

    /** The unread events after a moment. */
    List<CmEvent.Type> events() {
        fabric.advance(MOMENT);
        return Stream.generate(() -> channel.getEvent(Duration.ZERO))
                .takeWhile(Optional::isPresent)
                .map(event -> event.orElseThrow().type())
                .toList();
    }

    /** After a moment, the messages that no earlier call has returned, such as "REP" or "REJ 28". */
    List<String> news() {
        fabric.advance(MOMENT);
        List<String> lines = sent.subList(taken, sent.size()).stream()
                .map(packet -> message(packet.datagram()))
                .map(message -> message.type() + (message.type() == REJ ? " " + message.get(REASON) : ""))
                .toList();
        taken = sent.size();
        return lines;
    }

    CmView last() {
        fabric.advance(MOMENT);
        return message(sent.get(sent.size() - 1).datagram());
    }

    /** The time between two sent messages. */
    long millisBetween(int earlier, int later) {
        return Math.round((sent.get(later).timeNanos() - sent.get(earlier).timeNanos()) / 1e6);
    }

    void lose(CmType type, int times) {
        device.inject(FaultRule.drop()
                .qp(CmView.QP_NUMBER)
                .where(datagram -> datagram.view().opcode() == Opcode.UD_SEND_ONLY
                        && message(datagram).type() == type)
                .count(times));
    }

    long exchanges() {
        return device.counter(Counter.CM_EXCHANGES_BEGUN) - device.counter(Counter.CM_EXCHANGES_ENDED);
    }
}
