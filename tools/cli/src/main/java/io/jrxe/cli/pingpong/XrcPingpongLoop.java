package io.jrxe.cli.pingpong;

import io.jrxe.cli.device.Completions;
import io.jrxe.cli.device.TestData;
import io.jrxe.cli.support.CommandException;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpEndpoint;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.SharedReceiveQueue;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.XrcDomain;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The exchange of {@code ibv_xsrq_pingpong}. The server has one SRQ and speaks first. Each client has its own SRQ, and the
 * server reaches it through each connection to its device in turn, which works only because they share an XRC domain.
 */
final class XrcPingpongLoop {
    /** One end of the two connections between the server and a client. */
    private record Seat(
            QueuePair initiator,
            QueuePair target,
            SharedReceiveQueue srq,
            ByteBuffer outgoing,
            SendWr send,
            ByteBuffer inbox,
            RecvWr receive) {}

    /** A seat whose peer is known, and how far the two have got. */
    private static final class Lane {
        final Seat seat;
        final XrcGreeting peer;
        final XrcMessages messages;
        final List<QueuePair> routes = new ArrayList<>();
        int posted;
        int completed;
        int received;

        Lane(Seat seat, XrcGreeting peer, XrcMessages messages) {
            this.seat = seat;
            this.peer = peer;
            this.messages = messages;
        }
    }

    private final Completions completions;
    private final boolean client;
    private final ByteBuffer scratch;
    private final List<Seat> seats = new ArrayList<>();
    private final List<Lane> lanes = new ArrayList<>();

    /** Posts the receives. A client plays all {@code clients}, as that many processes on one device would. */
    XrcPingpongLoop(Device device, Completions completions, int clients, int size, boolean client) {
        this.completions = completions;
        this.client = client;
        this.scratch = TestData.allocate(size);
        XrcDomain domain = device.openXrcd();
        for (int users = client ? clients : 1; users > 0; users--) {
            int share = client ? 1 : clients;
            ProtectionDomain pd = device.allocPd();
            SharedReceiveQueue srq = domain.createSrq(pd, completions.queue(), share, 1);
            for (int i = 0; i < share; i++) {
                seats.add(newSeat(domain, pd, srq, share));
            }
        }
    }

    /** What the work queues of either end can hold. */
    static int completionCapacity(int clients) {
        return clients * (clients + 1);
    }

    /** For the peer that {@link #connect} is given next. */
    XrcGreeting nextGreeting() {
        Seat seat = seats.get(lanes.size());
        return new XrcGreeting(Greeting.of(seat.initiator.endpoint()), seat.target.qpNumber(), seat.srq.srqNumber());
    }

    void connect(XrcGreeting peer, AddressVector address, Mtu mtu, QpChange settings) {
        Seat seat = seats.get(lanes.size());
        int psn = peer.initiator().psn();
        seat.target.connect(new QpEndpoint(address, peer.initiator().qpNumber(), psn, mtu), settings.pathMtu(mtu));
        seat.initiator.connect(new QpEndpoint(address, peer.targetNumber(), psn, mtu), settings.pathMtu(mtu));
        lanes.add(new Lane(seat, peer, new XrcMessages(client ? seat.srq.srqNumber() : peer.srqNumber(), client)));
    }

    void play(int rounds, boolean check) {
        for (Lane lane : lanes) {
            lanes.stream()
                    .filter(other -> client ? other == lane : other.peer.isOnDeviceOf(lane.peer))
                    .forEach(other -> lane.routes.add(other.seat.initiator));
            sendIfDue(lane, rounds);
        }
        for (long left = 2L * rounds * lanes.size(); left > 0; left--) {
            WorkCompletion completion = completions.next();
            Lane lane = lanes.get((int) completion.wrId());
            if (completion.opcode() == WcOpcode.SEND) {
                lane.completed++;
            } else {
                lane = receive(lane, completion, rounds, check);
            }
            sendIfDue(lane, rounds);
        }
    }

    /** A client knows itself by the SRQ, and the server knows a client by the target. */
    private Lane receive(Lane ofBuffer, WorkCompletion completion, int rounds, boolean check) {
        Lane lane = client
                ? ofBuffer
                : lanes.stream()
                        .filter(each -> each.seat.target.qpNumber() == completion.qpNumber())
                        .findFirst()
                        .orElseThrow();
        if (lane.received == rounds) {
            throw CommandException.failure(
                    "the peer sent more than " + rounds + " messages; give both ends the same -n");
        }
        lane.messages.accept(
                lane.received++, ofBuffer.seat.inbox.slice(0, (int) completion.byteLength()), scratch, check);
        ofBuffer.seat.srq.postRecv(ofBuffer.seat.receive);
        return lane;
    }

    private void sendIfDue(Lane lane, int rounds) {
        boolean ourTurn = client ? lane.received > lane.posted : lane.received >= lane.posted;
        if (ourTurn && lane.completed == lane.posted && lane.posted < rounds) {
            int route = lane.routes.indexOf(lane.seat.initiator) + lane.posted % lane.routes.size();
            lane.messages.fill(lane.seat.outgoing, lane.posted++);
            lane.routes.get(route % lane.routes.size()).postSend(lane.seat.send.toSrq(lane.peer.srqNumber()));
        }
    }

    private Seat newSeat(XrcDomain domain, ProtectionDomain pd, SharedReceiveQueue srq, int sendDepth) {
        QueuePair initiator = pd.createQp(QpInit.xrcSend(completions.queue()).maxSendWr(sendDepth));
        QueuePair target = domain.createTarget();
        initiator.modify(QpChange.init());
        target.modify(QpChange.init());
        ByteBuffer outgoing = TestData.allocate(scratch.capacity());
        ByteBuffer inbox = TestData.allocate(scratch.capacity());
        MemoryRegion region = pd.regMr(inbox, Access.LOCAL_WRITE);
        RecvWr receive = RecvWr.of(seats.size(), region.sge());
        srq.postRecv(receive);
        SendWr send = SendWr.send(seats.size(), pd.regMr(outgoing).sge()).signaled();
        return new Seat(initiator, target, srq, outgoing, send, inbox, receive);
    }
}
