package io.jrxe.properties.world;

import java.util.EnumSet;
import java.util.Set;

/**
 * One work request, with the receive that it needs. Whatever does not suit its verb is dropped, so any mix is valid.
 *
 * @param offset where it acts in the memory that the peer grants
 * @param pieces the entries in its scatter list, and in that of its receive
 */
public record Work(Verb verb, Size size, int offset, int pieces, Set<Option> options, Flaw flaw) {
    public static final int MAX_PIECES = 4;
    public static final int MAX_INLINE = 64;

    public enum Option {
        FENCED,
        UNSIGNALED,
        IMMEDIATE,
        SOLICITED,
        INLINE,
        /** The receive waits for a later receive, for {@link Step.PostReceives} or for the end. */
        LATE_RECEIVE,
        ROOMY_RECEIVE
    }

    public Work {
        if (verb.isAtomic()) {
            size = new Size(0, Long.BYTES);
            offset &= ~7;
            pieces = 1;
        }
        offset = verb.right().isPresent() ? offset : 0;
        flaw = flaw.fits(verb, size) ? flaw : Flaw.NONE;
        Set<Option> kept = EnumSet.noneOf(Option.class);
        kept.addAll(options);
        if (verb.takesSlot()) {
            kept.removeAll(Set.of(Option.IMMEDIATE, Option.INLINE));
        }
        if (size.mtus() > 0 || size.bytes() > MAX_INLINE || flaw == Flaw.BAD_LOCAL_KEY) {
            kept.remove(Option.INLINE);
        }
        if (verb != Verb.SEND && !kept.contains(Option.IMMEDIATE)) {
            kept.removeAll(Set.of(Option.LATE_RECEIVE, Option.ROOMY_RECEIVE));
        }
        options = kept;
    }

    public static Work of(Verb verb, Size size, Option... options) {
        return new Work(verb, size, 0, 1, Set.of(options), Flaw.NONE);
    }

    public Work with(Flaw other) {
        return new Work(verb, size, offset, pieces, options, other);
    }

    public boolean has(Option option) {
        return options.contains(option);
    }

    public boolean takesReceive() {
        return verb == Verb.SEND || has(Option.IMMEDIATE);
    }

    @Override
    public String toString() {
        return verb
                + (verb.isAtomic() ? "" : " " + size)
                + (offset == 0 ? "" : " at " + offset)
                + (pieces == 1 ? "" : " in " + pieces + " pieces")
                + (options.isEmpty() ? "" : " " + options)
                + (flaw == Flaw.NONE ? "" : " with flaw " + flaw);
    }
}
