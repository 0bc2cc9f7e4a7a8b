package io.jrxe.script.syntax;

import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * Something that a statement can name, and the values that it takes.
 *
 * @param most the highest number, unsigned
 * @param words the words that it takes
 * @param roles what the names that it takes must stand for
 * @param checked whether it is compared with what happened, and so may have ranges and alternatives
 */
public record Field(String name, Type type, long most, List<String> words, Set<Role> roles, boolean checked) {
    /** How a value is written. */
    public enum Type {
        /** The field's name alone, or with 0 or 1. */
        FLAG,
        NUMBER,
        /** A number, or with a sign the distance from the first PSN. */
        PSN,
        /** PSNs with commas between, or "none". */
        PSNS,
        /** A number, or a name and an optional offset. */
        REFERENCE,
        NAME,
        TIME,
        DATA,
        WORD,
        /** Words with commas between, or "none". */
        WORDS,
        PACKET,
        IP_ADDRESS
    }

    static final long BITS_24 = 0xFF_FFFF;
    static final long BITS_32 = 0xFFFF_FFFFL;
    static final long BITS_64 = -1;

    private static final Set<String> BYTE_COUNTS = Set.of(
            "length",
            "size",
            "recv_size",
            "mtu",
            "payload",
            "cut",
            "buffer",
            "xoff",
            "headroom",
            "ecn_min",
            "ecn_max",
            "queue",
            "max_queue");

    static Field of(String name, Type type, long most) {
        return new Field(name, type, most, List.of(), Set.of(), false);
    }

    static Field flag(String name) {
        return of(name, Type.FLAG, 1);
    }

    static Field number(String name, long most) {
        return of(name, Type.NUMBER, most);
    }

    static Field psn(String name) {
        return of(name, Type.PSN, BITS_24);
    }

    static Field time(String name) {
        return of(name, Type.TIME, 0);
    }

    static Field word(String name, List<String> words) {
        return new Field(name, Type.WORD, 0, words, Set.of(), false);
    }

    static Field words(String name, List<String> words) {
        return new Field(name, Type.WORDS, 0, words, Set.of(), false);
    }

    static Field name(String name, Role... roles) {
        return new Field(name, Type.NAME, 0, List.of(), Set.of(roles), false);
    }

    static Field reference(String name, long most, Role... roles) {
        return new Field(name, Type.REFERENCE, most, List.of(), Set.of(roles), false);
    }

    /** An address or a key. */
    static Field memory(String name, long most) {
        return reference(name, most, Role.REGION, Role.FAST_REGION, Role.WINDOW, Role.PEER);
    }

    static Field qpNumber(String name) {
        return reference(name, BITS_24, Role.QP, Role.PEER_QP);
    }

    static List<String> namesOf(Enum<?>[] constants) {
        return Arrays.stream(constants).map(Enum::name).toList();
    }

    boolean countsBytes() {
        return BYTE_COUNTS.contains(name);
    }

    Field asChecked() {
        return new Field(name, type, most, words, roles, true);
    }
}
