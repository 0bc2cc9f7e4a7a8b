package io.jrxe.properties;

import static net.jqwik.api.Arbitraries.integers;
import static net.jqwik.api.Combinators.combine;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.properties.monitor.Datagrams;
import io.jrxe.properties.monitor.Field;
import io.jrxe.properties.monitor.Frame;
import io.jrxe.properties.monitor.Layouts;
import io.jrxe.wire.BthView;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Flow;
import io.jrxe.wire.FragmentWord;
import io.jrxe.wire.Header;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.IpAddress;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Psn;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import org.junit.jupiter.api.Test;

/** The product's codec against the tests' own, which is {@link Frame}. */
class CodecTest {
    private static final int OFFSET = 5;

    @Test
    void bothKnowTheSameOpcodes() {
        assertThat(Stream.of(Opcode.values()).map(Opcode::code)).containsExactlyInAnyOrderElementsOf(Layouts.opcodes());
    }

    @Property(tries = 2000)
    void everyFieldReadsAsItWasPacked(@ForAll("frames") Frame frame) {
        byte[] bytes = frame.encode();
        PacketView view = new PacketView();

        assertThat(view.wrap(ByteBuffer.allocate(OFFSET + bytes.length).put(OFFSET, bytes), OFFSET, bytes.length))
                .isTrue();

        for (Field field : frame.fields()) {
            if (!field.isReserved()) {
                assertThat(field.fit(read(view, field))).as(field.name()).isEqualTo(frame.get(field));
            }
        }
        byte[] payload = new byte[view.payloadLength()];
        view.buffer().get(view.payloadOffset(), payload);
        assertThat(payload).isEqualTo(frame.payload());
    }

    @Property(tries = 2000)
    void aPacketIsWrittenAsItIsPacked(@ForAll("frames") Frame frame) {
        // What a sender cannot set must come out as zero, even in a used buffer.
        for (Field field : frame.fields()) {
            if (field.isReserved() || field == Field.VERSION || field.name().endsWith("CONGESTION")) {
                frame.set(field, 0);
            }
        }
        Opcode opcode = Objects.requireNonNull(Opcode.of(frame.opcode()));
        byte[] expected = frame.encode();
        byte[] used = new byte[OFFSET + expected.length];
        // No setter writes the reserved bytes of a CNP, which the device never sends.
        Arrays.fill(used, (byte) (opcode == Opcode.CNP ? 0 : -1));

        PacketView view = new PacketView().begin(ByteBuffer.wrap(used), OFFSET, opcode, frame.payload().length);
        write(frame, view);

        assertThat(Arrays.copyOfRange(used, OFFSET, OFFSET + view.length())).isEqualTo(expected);
    }

    @Property(tries = 2000)
    void bothAcceptTheSameLengthsAndAnyBytesPrint(@ForAll byte opcode, @ForAll("shortBytes") byte[] rest) {
        byte[] bytes =
                ByteBuffer.allocate(1 + rest.length).put(opcode).put(rest).array();
        Datagram datagram = Datagrams.of(new Flow(IpAddress.ipv4(1), 1, IpAddress.ipv4(2), Flow.ROCE_PORT), bytes);

        assertThat(datagram.isWellFormed()).isEqualTo(Frame.decode(bytes).isPresent());
        assertThat(datagram.toString()).matches("[ -~]+");
    }

    @Property(tries = 1000, edgeCases = EdgeCasesMode.NONE)
    void bothComputeTheSameIcrc(@ForAll("frames") Frame frame, @ForAll("flows") Flow flow, @ForAll byte trafficClass) {
        byte[] bytes = frame.encode();
        Datagram datagram =
                new Datagram(flow, trafficClass & 0xFF, FragmentWord.DEFAULT, ByteBuffer.wrap(bytes), 0, bytes.length);

        assertThat(new Icrc().of(flow, datagram.view())).isEqualTo(Frame.icrcOf(datagram.toEthernetFrame()));
    }

    @Property(tries = 1000, edgeCases = EdgeCasesMode.NONE)
    void theIcrcGivesAwayTheIpv4Identification(@ForAll("frames") Frame frame, @ForAll short identification) {
        Flow flow = new Flow(IpAddress.ipv4(1), 1, IpAddress.ipv4(2), Flow.ROCE_PORT);
        int word = FragmentWord.of(identification & 0xFFFF);
        byte[] bytes = frame.encode();
        Datagram datagram = new Datagram(flow, 0, word, ByteBuffer.wrap(bytes), 0, bytes.length);

        int difference = new Icrc().of(flow, datagram.view()) ^ Frame.icrcOf(datagram.toEthernetFrame());

        assertThat(FragmentWord.recover(difference, bytes.length)).isEqualTo(word);
        assertThat(FragmentWord.icrcDifference(word, bytes.length)).isEqualTo(difference);
    }

    @Property(tries = 1000)
    void aCountSurvivesBeingCutToAPsn(@ForAll("counts") long base, @ForAll("distances") int distance) {
        assertThat(Psn.atOrAfter(base, Psn.of(base + distance))).isEqualTo(base + distance);
        assertThat(Psn.atOrBefore(base, Psn.of(base - distance))).isEqualTo(base - distance);
        assertThat(Psn.distance(Psn.of(base), Psn.add(Psn.of(base), distance))).isEqualTo(distance);
        assertThat(Psn.classify(Psn.of(base + distance), Psn.of(base)))
                .isEqualTo(
                        distance == 0
                                ? Psn.Order.EXPECTED
                                : distance <= 1 << 23 ? Psn.Order.AHEAD : Psn.Order.DUPLICATE);
    }

    @Provide
    Arbitrary<Frame> frames() {
        // jqwik favours small numbers, so the bits come from a seed.
        Arbitrary<Integer> lengths =
                Arbitraries.oneOf(integers().between(0, 9), integers().between(0, 4096));
        return combine(Arbitraries.of(Layouts.opcodes()), Arbitraries.longs(), lengths)
                .as((opcode, seed, length) -> {
                    SplittableRandom random = new SplittableRandom(seed);
                    Frame frame = new Frame(opcode);
                    frame.fields().stream().skip(1).forEach(field -> frame.set(field, random.nextLong()));
                    byte[] payload = new byte[length];
                    random.nextBytes(payload);
                    return frame.payload(payload);
                });
    }

    @Provide
    Arbitrary<byte[]> shortBytes() {
        return Arbitraries.bytes().array(byte[].class).ofMaxSize(60).withSizeDistribution(RandomDistribution.uniform());
    }

    @Provide
    Arbitrary<Flow> flows() {
        return combine(
                        Arbitraries.of(true, false),
                        integers(),
                        integers(),
                        integers().between(0, 0xFFFF))
                .as((ipv4, from, to, port) -> new Flow(address(ipv4, from), port, address(ipv4, to), Flow.ROCE_PORT));
    }

    @Provide
    Arbitrary<Long> counts() {
        return combine(integers().between(0, 1000), integers().between(-20, 20))
                .as((halves, near) -> ((long) halves << 23) + near);
    }

    @Provide
    Arbitrary<Integer> distances() {
        return Arbitraries.oneOf(integers().between(0, Psn.MASK), integers().between((1 << 23) - 2, (1 << 23) + 2));
    }

    private static IpAddress address(boolean ipv4, int low) {
        return ipv4 ? IpAddress.ipv4(low) : new IpAddress(0x2001_0DB8_0000_0000L, low);
    }

    private static long read(PacketView view, Field field) {
        BthView bth = view.bth();
        return switch (field) {
            case OPCODE -> bth.opcode();
            case SOLICITED -> bth.solicitedEvent() ? 1 : 0;
            case MIGRATION_REQUEST -> bth.migrationRequest() ? 1 : 0;
            case PAD_COUNT -> bth.padCount();
            case VERSION -> bth.version();
            case PARTITION_KEY -> bth.partitionKey();
            case FORWARD_CONGESTION -> bth.forwardCongestion() ? 1 : 0;
            case BACKWARD_CONGESTION -> bth.backwardCongestion() ? 1 : 0;
            case DESTINATION_QP -> bth.destinationQp();
            case ACK_REQUEST -> bth.ackRequest() ? 1 : 0;
            case PSN -> bth.psn();
            case SRQ_NUMBER -> view.srqNumber();
            case QUEUE_KEY -> view.deth().queueKey();
            case SOURCE_QP -> view.deth().sourceQp();
            case SELECTIVITY -> view.feth().selectivity();
            case PLACEMENT -> view.feth().placement();
            case ADDRESS ->
                view.has(Header.RETH)
                        ? view.reth().virtualAddress()
                        : view.atomicEth().virtualAddress();
            case REMOTE_KEY ->
                view.has(Header.RETH)
                        ? view.reth().remoteKey()
                        : view.atomicEth().remoteKey();
            case LENGTH -> view.reth().length();
            case SWAP_OR_ADD -> view.atomicEth().swapOrAdd();
            case COMPARE -> view.atomicEth().compare();
            case SYNDROME -> view.aeth().syndrome();
            case MSN -> view.aeth().msn();
            case ORIGINAL_VALUE -> view.originalValue();
            case IMMEDIATE -> view.immediateData();
            case INVALIDATE_KEY -> view.invalidateKey();
            case RESERVED_6, RESERVED_7, RESERVED_8, RESERVED_26, RESERVED_64 ->
                throw new IllegalArgumentException(field + " has no getter");
        };
    }

    private static void write(Frame frame, PacketView view) {
        ToIntFunction<Field> small = field -> (int) frame.get(field);
        view.bth()
                .solicitedEvent(frame.get(Field.SOLICITED) == 1)
                .migrationRequest(frame.get(Field.MIGRATION_REQUEST) == 1)
                .partitionKey(small.applyAsInt(Field.PARTITION_KEY))
                .destinationQp(small.applyAsInt(Field.DESTINATION_QP))
                .ackRequest(frame.get(Field.ACK_REQUEST) == 1)
                .psn(small.applyAsInt(Field.PSN));
        long address = frame.get(Field.ADDRESS);
        int key = small.applyAsInt(Field.REMOTE_KEY);
        // Each header is written when its last field comes up.
        for (Field field : frame.fields()) {
            int value = small.applyAsInt(field);
            switch (field) {
                case SRQ_NUMBER -> view.srqNumber(value);
                case SOURCE_QP -> view.deth().set(small.applyAsInt(Field.QUEUE_KEY), value);
                case PLACEMENT -> view.feth().set(small.applyAsInt(Field.SELECTIVITY), value);
                case LENGTH -> view.reth().set(address, key, frame.get(field));
                case COMPARE -> view.atomicEth().set(address, key, frame.get(Field.SWAP_OR_ADD), frame.get(field));
                case MSN -> view.aeth().set(small.applyAsInt(Field.SYNDROME), value);
                case ORIGINAL_VALUE -> view.originalValue(frame.get(field));
                case IMMEDIATE -> view.immediateData(value);
                case INVALIDATE_KEY -> view.invalidateKey(value);
                default -> {}
            }
        }
        view.buffer().put(view.payloadOffset(), frame.payload());
        view.icrc(0);
    }
}
