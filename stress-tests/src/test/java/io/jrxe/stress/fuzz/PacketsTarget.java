package io.jrxe.stress.fuzz;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.Profile;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.Warning;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpEndpoint;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.wire.Flow;
import io.jrxe.wire.Header;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Packets with a right ICRC, from the peer's address, into a live QP. Each input runs twice, with different bytes in all
 * the memory that the peer may not read. If the replies differ, some of it has leaked.
 */
final class PacketsTarget implements Target {
    private static final int RC_OPCODES = 25;
    private static final int PLACES = 9;
    private static final byte PLAUSIBLE_PACKET = 8;

    @Override
    public void run(byte[] input) {
        Oracle.requireEqual(
                new Attack(new Choices(input), (byte) 0xA5).replies(),
                new Attack(new Choices(input), (byte) 0x5A).replies(),
                "no reply depends on memory that was not granted");
    }

    /** Chance seldom aims a given opcode at a given key before the QP has failed, so each pair gets a seed. */
    @Override
    public List<byte[]> seeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>(Target.super.seeds());
        for (byte opcode = 0; opcode < RC_OPCODES; opcode++) {
            for (byte place = 0; place < PLACES; place++) {
                seeds.add(new byte[] {0, 0, 0, 0, 0, PLAUSIBLE_PACKET, 0, opcode, 0, 0, 0, 0, place});
            }
        }
        return seeds;
    }

    private static final class Attack {
        private static final int MOST_STEPS = 200;
        private static final int[] LENGTHS = {8, Victim.MTU, 0, 2 * Victim.MTU, 2 * Victim.MTU + 8, Victim.REGION};
        private static final int[] SYNDROMES = {0x1F, 0x1F, 0x00, 0x21, 0x60, 0x61, 0x62, 0x63, 0x64};

        private final InProcessFabric fabric = InProcessFabric.virtualTime();
        private final List<ByteBuffer> replies = new ArrayList<>();
        private final List<Warning> warnings = new ArrayList<>();
        private final Choices choices;
        private final RxeDevice device;
        private final Flow flow;
        private final Victim victim;
        private final List<Opcode> fitting;
        private final CompletionQueue bystanderCq;
        private final Bystander bystander;
        private byte[] previous = new byte[0];
        private int responsePsn = Victim.FIRST_PSN;

        Attack(Choices choices, byte secret) {
            this.choices = choices;
            QpType type = choices.among(QpType.values());
            boolean ipv6 = choices.oneIn(4);
            Gid own = new Gid(ipv6 ? 0xFD00L << 48 : 0, 0xFFFF_0A00_0001L);
            Gid other = new Gid(own.subnetPrefix(), own.interfaceId() + 1);
            device = fabric.openDevice(
                    DeviceOptions.defaults()
                            .profile(choices.among(List.of(Profile.STRICT, Profile.LINUX)))
                            .onWarning(warnings::add),
                    LinkOptions.defaults().address(own.toInetAddress()));
            device.addListener(event -> {
                if (event instanceof TraceEvent.PacketSent sent) {
                    Oracle.require(sent.datagram().isWellFormed(), "replies are well formed");
                    replies.add(ByteBuffer.wrap(sent.datagram().bytes()));
                }
            });
            flow = new Flow(
                    IpAddress.of(other.toInetAddress()), 0xC000, IpAddress.of(own.toInetAddress()), Flow.ROCE_PORT);
            QpEndpoint peer = new QpEndpoint(AddressVector.to(other), 99, Victim.FIRST_PSN, Mtu.of(Victim.MTU));
            victim = new Victim(device, type, choices.oneIn(3), new Arena(secret), peer);
            victim.connect(peer, (choices.below(5) + 2) % 5);
            String prefix = type.name().replaceFirst("_.*", "") + "_";
            fitting = Stream.of(Opcode.values())
                    .filter(opcode -> opcode.name().startsWith(prefix))
                    .toList();

            bystanderCq = device.createCq(64);
            QueuePair one = device.allocPd().createQp(QpInit.rc(bystanderCq));
            QueuePair two = one.pd().createQp(QpInit.rc(bystanderCq));
            one.connect(two.endpoint());
            two.connect(one.endpoint());
            bystander = new Bystander(one, bystanderCq, two);
        }

        List<ByteBuffer> replies() {
            for (int i = 0; i < MOST_STEPS && choices.hasMore(); i++) {
                step();
            }
            Oracle.require(fabric.runUntilIdle(Duration.ofMinutes(1)), "the device falls idle");
            List<ByteBuffer> toThePeer = List.copyOf(replies);
            victim.requireEachRequestCompletesOnce();
            victim.arena.requireOnlyGrantedBytesChanged();
            bystander.requireItStillWorks();
            List.of(bystander.requester(), bystander.responder()).forEach(QueuePair::close);
            bystanderCq.close();
            bystander.requester().pd().close();
            device.close();
            Oracle.require(
                    warnings.stream().noneMatch(warning -> warning.kind() == Warning.Kind.NEVER_CLOSED),
                    "nothing is left open",
                    warnings);
            Oracle.require(fabric.runUntilIdle(Duration.ofMillis(1)), "no timer is left");
            return toThePeer;
        }

        private void step() {
            switch (choices.below(16)) {
                case 0, 1 -> victim.postSend(choices);
                case 2 -> victim.postReceive();
                case 3, 4 -> fabric.advance(Duration.ofNanos(1L << choices.below(28)));
                case 5 -> {
                    if (choices.oneIn(2)) {
                        victim.revokeARegion();
                    } else {
                        victim.toggleDraining();
                    }
                }
                case 6 -> deliver(previous.clone());
                case 7 -> deliver(choices.bytes(choices.below(64)));
                default -> deliver(plausiblePacket());
            }
        }

        private void deliver(byte[] bytes) {
            choices.damage(bytes, Forgery.HEADERS);
            previous = bytes;
            fabric.deliver(Forgery.sealed(flow, choices.oneIn(16) ? 3 : 0, bytes));
        }

        private byte[] plausiblePacket() {
            Opcode opcode = choices.oneIn(16) ? choices.among(Opcode.values()) : choices.among(fitting);
            int length = LENGTHS[choices.below(LENGTHS.length)];
            int payload = (int) Math.floorMod(choices.around(usualPayload(opcode, length)), 4200L);
            ByteBuffer buffer = ByteBuffer.allocate(payload + 64);
            PacketView view = new PacketView().begin(buffer, 0, opcode, payload);
            Arrays.fill(buffer.array(), view.payloadOffset(), view.payloadOffset() + payload, (byte) 0x77);
            boolean response = opcode.has(Header.AETH) || opcode.name().contains("RESPONSE");
            int psn = (int) choices.around(
                            response ? responsePsn : victim.qp.query().rqPsn())
                    & 0xFF_FFFF;
            responsePsn = response ? psn + 1 : responsePsn;
            view.bth().destinationQp(victim.qp.qpNumber()).psn(psn).ackRequest(choices.oneIn(2));
            fillHeaders(view, length);
            return Arrays.copyOf(buffer.array(), view.length());
        }

        private static int usualPayload(Opcode opcode, int length) {
            String name = opcode.name();
            if (name.contains("FIRST") || name.contains("MIDDLE")) {
                return Victim.MTU;
            }
            if (name.contains("ATOMIC_WRITE")) {
                return Long.BYTES;
            }
            return name.contains("LAST") || name.contains("ONLY") ? Math.min(length, Victim.MTU) : 0;
        }

        private void fillHeaders(PacketView view, int length) {
            RemoteAddress place = choices.among(victim.places);
            // Half of the ranges end exactly where their region does.
            long address = place.address() + (choices.oneIn(2) ? Victim.REGION - length : 0);
            if (view.has(Header.RETH)) {
                view.reth().set(choices.around(address), place.rkey(), choices.around(length) & 0xFFFF_FFFFL);
            }
            if (view.has(Header.ATOMIC_ETH)) {
                view.atomicEth().set(choices.around(address), place.rkey(), choices.around(1), 0);
            }
            if (view.has(Header.AETH)) {
                view.aeth().set(SYNDROMES[choices.below(SYNDROMES.length)], choices.below(8));
            }
            if (view.has(Header.DETH)) {
                view.deth().set((int) choices.around(Victim.QKEY), 99);
            }
            if (view.has(Header.IETH)) {
                view.invalidateKey(place.rkey());
            }
            if (view.has(Header.XRCETH)) {
                view.srqNumber((int) choices.around(victim.srqNumber));
            }
            if (view.has(Header.FETH)) {
                view.buffer().putInt(view.payloadOffset() - Header.RETH.length() - Header.FETH.length(), (int)
                        choices.around(1));
            }
        }
    }
}
