package io.jrxe.wire.ladder;

import java.util.Map;

/** One row of a ladder. Hosts are numbered from 0, left to right. */
public sealed interface Row {
    /** What stands to the left of the ladder, such as a time. */
    default String margin() {
        return "";
    }

    /** A row that has no margin stays as it is. */
    default Row withMargin(String text) {
        return this;
    }

    /** Words across the ladder, for a silence or for packets left out. */
    record Remark(String text) implements Row {}

    /** A paragraph that interrupts the ladder. */
    record Prose(String text, boolean alarming) implements Row {}

    /** Something that happened at one host. */
    record Note(int host, String text, String margin, Tone tone) implements Row {
        @Override
        public Note withMargin(String other) {
            return new Note(host, text, other, tone);
        }
    }

    /**
     * One packet.
     *
     * @param id unique on a page
     * @param aside stands to the right on a page
     * @param lost whether the arrow stops half way
     * @param fields shown on a page when the arrow is clicked
     */
    record Arrow(
            String id,
            int from,
            int to,
            String label,
            String margin,
            String aside,
            Style style,
            boolean lost,
            Map<String, String> fields)
            implements Row {
        public Arrow {
            if (from == to) {
                throw new IllegalArgumentException("an arrow from host " + from + " to itself cannot be drawn");
            }
        }

        /** One with no aside and no fields. */
        public Arrow(String id, int from, int to, String label, String margin, Style style, boolean lost) {
            this(id, from, to, label, margin, "", style, lost, Map.of());
        }

        public boolean isRightward() {
            return from < to;
        }

        public Arrow asLost() {
            return new Arrow(id, from, to, label, margin, aside, style, true, fields);
        }

        @Override
        public Arrow withMargin(String other) {
            return new Arrow(id, from, to, label, other, aside, style, lost, fields);
        }
    }

    enum Tone {
        /** What a program asked for. */
        CALL,
        /** What a program was told. */
        RESULT,
        TROUBLE,
        /** What went on inside a device. */
        INNER,
        /** What a device holds, such as the slots of a ring. */
        PICTURE
    }

    enum Style {
        REQUEST,
        RESPONSE,
        RESEND,
        NAK,
        CONTROL,
        /** A packet that was not seen, and must have existed. */
        INFERRED
    }
}
