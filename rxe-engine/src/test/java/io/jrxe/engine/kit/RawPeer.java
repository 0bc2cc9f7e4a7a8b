package io.jrxe.engine.kit;

import static io.jrxe.engine.kit.RawPacket.packet;
import static io.jrxe.verbs.QpChange.settings;
import static io.jrxe.wire.Opcode.RC_FETCH_ADD;
import static io.jrxe.wire.Opcode.RC_RDMA_READ_REQUEST;
import static io.jrxe.wire.Opcode.RC_RDMA_WRITE_ONLY;
import static io.jrxe.wire.Opcode.RC_SEND_ONLY;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.FragmentWord;
import io.jrxe.wire.IpAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;

/**
 * Plays requester or responder, packet by packet, against one real end. Each step returns what that end then sent, as
 * the lines of a {@link PacketLog}.
 */
public final class RawPeer {
    public static final IpAddress ADDRESS = IpAddress.ipv4(0x0A00_0063);
    public static final int QP_NUMBER = 99;
    public static final RemoteAddress MEMORY = new RemoteAddress(0x7000_0000, 0x1234);

    /** Long enough for a thousand packets, and shorter than the everyday timers. */
    public static final Duration STEP = Duration.ofNanos(100_000);

    public final InProcessFabric fabric = InProcessFabric.virtualTime();
    public final Setup setup;
    public final End end;
    public final Flow flow;

    /** Leaves the QP in RESET. */
    public RawPeer(Setup setup) {
        this.setup = setup;
        end = new End(fabric, setup);
        flow = new Flow(ADDRESS, 0xC000, IpAddress.of(end.device.gids().get(0).toInetAddress()), Flow.ROCE_PORT);
    }

    public static RawPeer connected() {
        return connected(settings());
    }

    public static RawPeer connected(QpChange ofEnd) {
        return connected(Setup.STRICT, ofEnd);
    }

    public static RawPeer connected(Setup setup, QpChange ofEnd) {
        RawPeer peer = new RawPeer(setup);
        peer.connect(ofEnd);
        return peer;
    }

    public static AddressVector addressVector() {
        return AddressVector.to(new Gid(ADDRESS.high(), ADDRESS.low()));
    }

    public void connect(QpChange ofEnd) {
        end.connect(addressVector(), QP_NUMBER, MEMORY, ofEnd);
    }

    /** Delivers the packets in one instant, so that the end can reply only after the last. */
    public List<String> send(RawPacket... packets) {
        deliver(packets);
        return after(STEP);
    }

    /** Posts work at the real end. */
    public List<String> post(SendWr... requests) {
        end.post(requests);
        return after(STEP);
    }

    public List<String> after(Duration time) {
        fabric.advance(time);
        return end.sent.newLines();
    }

    /** Delivers packets and lets no time pass. */
    public void deliver(RawPacket... packets) {
        for (RawPacket packet : packets) {
            deliver(flow, encode(flow, packet));
        }
    }

    public void deliver(Flow path, byte[] bytes) {
        fabric.deliver(new Datagram(path, 0, FragmentWord.DEFAULT, ByteBuffer.wrap(bytes), 0, bytes.length));
    }

    public byte[] encode(Flow path, RawPacket packet) {
        return packet.encode(path, end.qp.qpNumber(), setup.firstPsn());
    }

    /** A SEND ONLY with AckReq. */
    public RawPacket sendOnly(int psn, int length) {
        return packet(RC_SEND_ONLY, psn).payload(length).ackRequest();
    }

    /** A WRITE ONLY with AckReq, to the start of the end's region. */
    public RawPacket write(int psn, int length) {
        return packet(RC_RDMA_WRITE_ONLY, psn)
                .reth(end.region.remote(), length)
                .payload(length)
                .ackRequest();
    }

    public RawPacket read(int psn, int offset, long length) {
        return packet(RC_RDMA_READ_REQUEST, psn).reth(end.region.remote().plus(offset), length);
    }

    /** Adds to the first word of the end's region. */
    public RawPacket fetchAdd(int psn, long add) {
        return packet(RC_FETCH_ADD, psn).atomic(end.region.remote(), add, 0);
    }
}
