package io.jrxe.properties.monitor;

import static io.jrxe.properties.monitor.Field.*;

import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Which fields each opcode has, in wire order. This table is the tests' own, so that it can disagree with the product's. */
public final class Layouts {
    private static final List<Field> BTH = List.copyOf(EnumSet.range(OPCODE, PSN));
    private static final Map<Integer, List<Field>> BY_OPCODE = new TreeMap<>();

    static {
        for (int operation = 0; operation <= 0x17; operation++) {
            if (operation != 0x15) {
                boolean isResponse = operation >= 0x0D && operation <= 0x12;
                define(operation, List.of(), after(operation));
                define(0xA0 + operation, isResponse ? List.of() : List.of(RESERVED_8, SRQ_NUMBER), after(operation));
            }
            if (operation <= 0x0B) {
                define(0x20 + operation, List.of(), after(operation));
            }
        }
        define(0x1C, List.of(RESERVED_26, SELECTIVITY, PLACEMENT), after(0x0C));
        define(0x1D, List.of(), after(0x0C));
        define(0x64, List.of(QUEUE_KEY, RESERVED_8, SOURCE_QP), after(0x04));
        define(0x65, List.of(QUEUE_KEY, RESERVED_8, SOURCE_QP), after(0x05));
        define(0x81, List.of(), List.of(RESERVED_64, RESERVED_64));
    }

    private Layouts() {}

    /** The opcodes that are not reserved, in order. */
    public static List<Integer> opcodes() {
        return List.copyOf(BY_OPCODE.keySet());
    }

    /** A reserved opcode has only a BTH. */
    public static List<Field> of(int opcode) {
        return BY_OPCODE.getOrDefault(opcode, BTH);
    }

    private static List<Field> after(int operation) {
        return switch (operation) {
            case 0x03, 0x05, 0x09 -> List.of(IMMEDIATE);
            case 0x06, 0x0A, 0x0C -> List.of(ADDRESS, REMOTE_KEY, LENGTH);
            case 0x0B -> List.of(ADDRESS, REMOTE_KEY, LENGTH, IMMEDIATE);
            case 0x0D, 0x0F, 0x10, 0x11 -> List.of(SYNDROME, MSN);
            case 0x12 -> List.of(SYNDROME, MSN, ORIGINAL_VALUE);
            case 0x13, 0x14 -> List.of(ADDRESS, REMOTE_KEY, SWAP_OR_ADD, COMPARE);
            case 0x16, 0x17 -> List.of(INVALIDATE_KEY);
            default -> List.of();
        };
    }

    private static void define(int opcode, List<Field> first, List<Field> second) {
        BY_OPCODE.put(
                opcode, Stream.of(BTH, first, second).flatMap(List::stream).toList());
    }
}
