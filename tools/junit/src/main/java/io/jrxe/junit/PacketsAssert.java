package io.jrxe.junit;

import io.jrxe.verbs.Device;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Syndrome;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.opentest4j.AssertionFailedError;

/** Assertions on a list of sent packets. Methods named {@code has...} assert, and the others give a shorter list. */
public final class PacketsAssert {
    private static final int MAX_SHOWN = 20;

    private final String description;
    private final List<TraceLog.Sent> packets;

    PacketsAssert(String description, List<TraceLog.Sent> packets) {
        this.description = description;
        this.packets = packets;
    }

    public PacketsAssert from(Device device) {
        return filter("from " + device.name(), sent -> sent.event.device().equals(device.name()));
    }

    /** Those with any of these opcodes. */
    public PacketsAssert withOpcode(Opcode... opcodes) {
        List<Opcode> wanted = List.of(opcodes);
        return filter("with opcode " + wanted, sent -> wanted.contains(opcode(sent)));
    }

    /** NAKs of every kind, RNR included. */
    public PacketsAssert naks() {
        return filter("that are NAKs", sent -> {
            PacketView packet = sent.event.datagram().view();
            return packet.has(Header.AETH) && Syndrome.kind(packet.aeth().syndrome()) != Syndrome.Kind.ACK;
        });
    }

    /** Those that a fault rule or a switch dropped, or that met a port that was down or a host that had crashed. */
    public PacketsAssert lost() {
        return filter("that were lost", sent -> sent.lost);
    }

    public PacketsAssert where(Predicate<Datagram> test) {
        return filter("that pass the predicate", sent -> test.test(sent.event.datagram()));
    }

    public PacketsAssert hasCount(int count) {
        return check("number", count, packets.size());
    }

    /** Exactly these, in this order. */
    public PacketsAssert hasOpcodes(Opcode... opcodes) {
        return check(
                "opcodes",
                List.of(opcodes),
                packets.stream().map(PacketsAssert::opcode).toList());
    }

    /** Exactly these, in this order. */
    public PacketsAssert hasPsns(int... psns) {
        return check(
                "PSNs",
                IntStream.of(psns).boxed().toList(),
                get().stream().map(datagram -> datagram.view().bth().psn()).toList());
    }

    public List<Datagram> get() {
        return packets.stream().map(sent -> sent.event.datagram()).toList();
    }

    private PacketsAssert filter(String which, Predicate<TraceLog.Sent> test) {
        return new PacketsAssert(
                description + " " + which, packets.stream().filter(test).toList());
    }

    private PacketsAssert check(String what, Object expected, Object found) {
        if (!expected.equals(found)) {
            String shown = packets.stream()
                    .limit(MAX_SHOWN)
                    .map(sent -> "\n  " + sent + (sent.lost ? " (lost)" : ""))
                    .collect(Collectors.joining("", "", packets.size() > MAX_SHOWN ? "\n  ..." : ""));
            throw new AssertionFailedError(
                    "expected the " + what + " of " + description + " to be " + expected + ", but found "
                            + packets.size() + shown,
                    expected,
                    found);
        }
        return this;
    }

    private static Opcode opcode(TraceLog.Sent sent) {
        return Objects.requireNonNull(sent.event.datagram().view().opcode());
    }
}
