package io.jrxe.lab.file;

import io.jrxe.engine.literal.Literals;
import io.jrxe.text.Spelling;
import io.jrxe.verbs.VerbsException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/**
 * A node of a lab file, which can say where it is. Numbers, sizes and times are spelt as everywhere in jrxe.
 *
 * @param label what a message calls it, which is usually its key
 */
record Value(String source, String label, Node node) {
    static final char NO_BREAK_SPACE = '\u00a0';
    static final String HAS_NO_BREAK_SPACE = "this line has a no-break space, which YAML does not take for a space";

    private static final Duration LONGEST_TIME = Duration.ofDays(1);

    record Entry(Value key, Value value) {}

    /** A mapping whose keys are all known ones. */
    record Fields(Value whole, Map<String, Entry> entries) {
        Optional<Value> find(String key) {
            return Optional.ofNullable(entries.get(key)).map(Entry::value);
        }

        Value get(String key) {
            return find(key).orElseThrow(() -> whole.mistake(whole.label + " needs '" + key + "'"));
        }

        /** The items of a list that may be missing. */
        List<Value> items(String key, String itemLabel) {
            return find(key).map(list -> list.items(itemLabel)).orElse(List.of());
        }

        /** The one of these keys that is there, if any. */
        Optional<String> oneOf(String... keys) {
            List<String> present =
                    entries.keySet().stream().filter(List.of(keys)::contains).toList();
            if (present.size() > 1) {
                throw get(present.get(1)).mistake("'" + present.get(1) + "' cannot go with '" + present.get(0) + "'");
            }
            return present.stream().findFirst();
        }
    }

    static String placeOf(String source, Mark mark) {
        return source + ":" + (mark.getLine() + 1) + ":" + (mark.getColumn() + 1);
    }

    /** Where the relative paths in the file start. */
    Path folder() {
        return Path.of(source).resolveSibling("");
    }

    LabFileException mistake(String cause) {
        return new LabFileException(placeOf(source, node.getStartMark()), cause);
    }

    /** Runs a step whose refusal is this value's fault. */
    <T> T blame(Supplier<T> step) {
        try {
            return step.get();
        } catch (Literals.MalformedException e) {
            throw mistake(label + " '" + text() + "' " + e.getMessage());
        } catch (IllegalArgumentException | VerbsException e) {
            throw mistake(String.valueOf(e.getMessage()));
        }
    }

    // ---- Collections

    boolean isMapping() {
        return node instanceof MappingNode;
    }

    boolean isList() {
        return node instanceof SequenceNode;
    }

    /** One item needs no brackets. */
    List<Value> items(String itemLabel) {
        List<Node> nodes = node instanceof SequenceNode list ? list.getValue() : isBlank() ? List.of() : List.of(node);
        return nodes.stream().map(item -> new Value(source, itemLabel, item)).toList();
    }

    /** A mapping whose keys are the user's names. */
    List<Entry> named() {
        return List.copyOf(entries(UnaryOperator.identity()).values());
    }

    Fields fields(String... known) {
        Map<String, Entry> entries = entries(key -> key.toLowerCase(Locale.ROOT));
        entries.forEach((key, entry) -> {
            if (!List.of(known).contains(key)) {
                throw entry.key.mistake(label + " has no key '" + entry.key.text() + "'"
                        + (key.contains(":") ? "; put a space after the colon" : Spelling.hint(key, List.of(known))));
            }
        });
        return new Fields(this, entries);
    }

    // ---- Scalars

    String text() {
        if (!(node instanceof ScalarNode scalar)) {
            throw mistake(label + " must be one value, not a " + (isList() ? "list" : "mapping"));
        }
        if (isBlank()) {
            throw mistake(label + " has no value");
        }
        return scalar.getValue();
    }

    <T> T as(Function<String, T> literal) {
        return blame(() -> literal.apply(text()));
    }

    int number(int least, int most) {
        return (int) within(as(Literals::number), least, most);
    }

    long size(long least, long most) {
        return within(as(Literals::size), least, most);
    }

    /** For a size whose range another checks. */
    long size() {
        return size(0, Long.MAX_VALUE);
    }

    Duration time() {
        Duration time = as(Literals::time);
        if (time.compareTo(LONGEST_TIME) > 0) {
            throw mistake(label + " " + text() + " is more than a day");
        }
        return time;
    }

    double decimal() {
        if (!text().matches("\\d{1,20}(\\.\\d{1,20})?|\\.\\d{1,20}")) {
            throw mistake(label + " '" + text() + "' is not a number such as 100 or 2.5");
        }
        return Double.parseDouble(text());
    }

    boolean flag() {
        return switch (text().toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw mistake(label + " '" + text() + "' is neither true nor false");
        };
    }

    <E extends Enum<E>> E choice(E[] constants) {
        List<String> words = Arrays.stream(constants)
                .map(constant -> constant.name().toLowerCase(Locale.ROOT))
                .toList();
        return constants[words.indexOf(choice(words))];
    }

    String choice(List<String> words) {
        String word = text().toLowerCase(Locale.ROOT);
        if (!words.contains(word)) {
            throw mistake("there is no " + label + " '" + text() + "'" + Spelling.hint(word, words));
        }
        return word;
    }

    private long within(BigInteger value, long least, long most) {
        if (value.bitLength() >= Long.SIZE || value.longValue() < least || value.longValue() > most) {
            throw mistake(label + " " + text() + " is outside " + least + ".." + most);
        }
        return value.longValue();
    }

    private boolean isBlank() {
        return node instanceof ScalarNode scalar && scalar.getValue().isEmpty();
    }

    private Map<String, Entry> entries(UnaryOperator<String> normal) {
        Map<String, Entry> entries = new LinkedHashMap<>();
        if (node instanceof MappingNode mapping) {
            for (NodeTuple tuple : mapping.getValue()) {
                Value key = new Value(source, "a key", tuple.getKeyNode());
                if (key.text().indexOf(NO_BREAK_SPACE) >= 0) {
                    throw key.mistake(HAS_NO_BREAK_SPACE);
                }
                Entry entry = new Entry(key, new Value(source, key.text(), tuple.getValueNode()));
                if (entries.put(normal.apply(key.text()), entry) != null) {
                    throw key.mistake("'" + key.text() + "' is given twice");
                }
            }
        } else if (!isBlank()) {
            throw mistake(
                    label + " must be a mapping of 'key: value', not " + (isList() ? "a list" : "'" + text() + "'"));
        }
        return entries;
    }
}
