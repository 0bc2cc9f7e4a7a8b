package io.jrxe.properties.hostile;

import static net.jqwik.api.Arbitraries.integers;
import static net.jqwik.api.Combinators.combine;

import io.jrxe.properties.monitor.Field;
import io.jrxe.properties.monitor.Layouts;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;

/** Generates edits. */
public final class Edits {
    private Edits() {}

    /** A third of the new opcodes are drawn from those given, which should be the victim's. */
    public static Arbitrary<Edit> any(Arbitrary<Integer> likelyOpcodes) {
        Arbitrary<Long> amounts =
                Arbitraries.of(1L, -1L, 4L, 8L, -8L, 256L, -256L, 1L << 23, 1L << 31, 1L << 32, Long.MIN_VALUE);
        Arbitrary<Long> values = Arbitraries.oneOf(Arbitraries.of(0L, -1L, -8L, 1L << 31), Arbitraries.longs());
        Arbitrary<Integer> opcodes = Arbitraries.oneOf(
                likelyOpcodes, Arbitraries.of(Layouts.opcodes()), integers().between(0, 0xFF));
        Arbitrary<Integer> syndromes = Arbitraries.oneOf(
                Arbitraries.of(0, 1, 0x20, 0x21, 0x60, 0x61, 0x62, 0x63, 0x64),
                integers().between(0, 0xFF));
        return Arbitraries.oneOf(
                combine(integers().between(0, 16), amounts).as(Edit.AddToField::new),
                combine(Arbitraries.of(Field.class), values).as(Edit.SetField::new),
                opcodes.map(opcode -> new Edit.SetField(Field.OPCODE, opcode)),
                syndromes.map(syndrome -> new Edit.SetField(Field.SYNDROME, syndrome)),
                integers().between(-6, 6).map(Edit.ShiftPsn::new),
                Arbitraries.of(1, -1, 4, -4, 256, -256, 4096).map(Edit.ResizePayload::new),
                combine(
                                Arbitraries.of(Subject.Target.class),
                                Arbitraries.of(false, true),
                                Arbitraries.of(0, 1, -1, 8, -8))
                        .as(Edit.Aim::new));
    }
}
