package io.jrxe.cli.manual;

import io.jrxe.cli.device.TestData;
import io.jrxe.cli.support.Syntax;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import java.util.Arrays;
import java.util.Locale;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/**
 * One argument of {@code jrxe request}.
 *
 * @param length the bytes that it moves
 * @param operand the immediate data, the amount to add, or the value to compare with
 */
record RequestArgument(String text, Kind kind, int length, long offset, long operand, long swap) {
    enum Kind {
        SEND("SIZE"),
        SEND_IMM("SIZE:VALUE"),
        WRITE("SIZE"),
        WRITE_IMM("SIZE:VALUE"),
        READ("SIZE"),
        FETCH_ADD("AMOUNT"),
        CMP_SWAP("COMPARE:SWAP");

        private final String arguments;

        Kind(String arguments) {
            this.arguments = arguments;
        }

        boolean isAtomic() {
            return this == FETCH_ADD || this == CMP_SWAP;
        }

        boolean isSend() {
            return this == SEND || this == SEND_IMM;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    static RequestArgument parse(String text) {
        String[] placed = text.split("@", 2);
        String[] words = placed[0].split(":", -1);
        String name = words[0].toLowerCase(Locale.ROOT).replace('_', '-').replace("compare-", "cmp-");
        Kind kind = Arrays.stream(Kind.values())
                .filter(known -> known.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> new TypeConversionException(
                        "'" + text + "' does not start with one of " + Arrays.toString(Kind.values())));
        if (words.length != 1 + kind.arguments.split(":", -1).length || (kind.isSend() && placed.length > 1)) {
            throw new TypeConversionException(
                    "'" + text + "' is not " + kind + ":" + kind.arguments + (kind.isSend() ? "" : "[@OFFSET]"));
        }
        long offset = placed.length > 1 ? Syntax.size(placed[1]) : 0;
        long second = words.length > 2 ? Syntax.number(words[2]) : 0;
        if (kind.isAtomic()) {
            return new RequestArgument(text, kind, Long.BYTES, offset, Syntax.number(words[1]), second);
        }
        long length = Syntax.size(words[1]);
        if (length > TestData.MAX_BYTES) {
            throw new TypeConversionException("'" + text + "' is longer than 1 GiB");
        }
        if (second >>> 32 != 0) {
            throw new TypeConversionException("the immediate value of '" + text + "' does not fit in 32 bits");
        }
        return new RequestArgument(text, kind, (int) length, offset, second, 0);
    }

    SendWr toRequest(long wrId, RemoteAddress region, Sge local) {
        RemoteAddress remote = region.plus(offset);
        return switch (kind) {
            case SEND -> SendWr.send(wrId, local);
            case SEND_IMM -> SendWr.send(wrId, local).withImmediate((int) operand);
            case WRITE -> SendWr.write(wrId, remote, local);
            case WRITE_IMM -> SendWr.write(wrId, remote, local).withImmediate((int) operand);
            case READ -> SendWr.read(wrId, remote, local);
            case FETCH_ADD -> SendWr.fetchAdd(wrId, remote, operand, local);
            case CMP_SWAP -> SendWr.compareSwap(wrId, remote, operand, swap, local);
        };
    }

    /** What an atomic leaves in a word that held {@code old}. */
    long applyTo(long old) {
        if (kind == Kind.FETCH_ADD) {
            return old + operand;
        }
        return old == operand ? swap : old;
    }

    static final class Converter implements ITypeConverter<RequestArgument> {
        @Override
        public RequestArgument convert(String text) {
            return parse(text);
        }
    }
}
