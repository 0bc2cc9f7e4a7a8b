package io.jrxe.engine.model;

import io.jrxe.verbs.Limit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Says where a device falls short of the adapter that it is like. */
public final class Differences {
    /** The bits of {@code ibv_device_cap_flags} that no jrxe device has. */
    private static final Map<Integer, String> FOREIGN_FLAGS = new TreeMap<>(Map.ofEntries(
            Map.entry(0, "RESIZE_MAX_WR"),
            Map.entry(3, "RAW_MULTI"),
            Map.entry(4, "AUTO_PATH_MIG"),
            Map.entry(7, "CURR_QP_STATE_MOD"),
            Map.entry(8, "SHUTDOWN_PORT"),
            Map.entry(9, "INIT_TYPE"),
            Map.entry(14, "N_NOTIFY_CQ"),
            Map.entry(18, "UD_IP_CSUM"),
            Map.entry(23, "MEM_WINDOW_TYPE_2A"),
            Map.entry(25, "RC_IP_CSUM"),
            Map.entry(26, "RAW_IP_CSUM"),
            Map.entry(29, "MANAGED_FLOW_STEERING")));

    private static final int ATOMIC_GLOB = 2;

    private Differences() {}

    /** One sentence for each kind of difference, given the device's own limits. */
    public static List<String> of(Datasheet adapter, ToLongFunction<Limit> own) {
        List<String> sentences = new ArrayList<>(adapter.remarks());
        add(sentences, "not known, and so left as jrxe has them", unknown(adapter));
        add(sentences, "lower than the adapter's", lowered(adapter, own));
        add(sentences, "not imitated", Stream.concat(foreignCapabilities(adapter), adapter.extras().stream()));
        return sentences.stream()
                .map(sentence -> "like " + adapter.name() + ": " + sentence)
                .toList();
    }

    private static void add(List<String> sentences, String heading, Stream<String> items) {
        List<String> all = items.toList();
        if (!all.isEmpty()) {
            sentences.add(heading + ": " + String.join(", ", all));
        }
    }

    private static Stream<String> unknown(Datasheet adapter) {
        boolean hasSrqs = adapter.limit(Limit.MAX_SRQ, 1) != 0;
        Stream<Limit> limits = Arrays.stream(Limit.values())
                .filter(limit -> !adapter.limits().containsKey(limit))
                .filter(limit -> hasSrqs || (limit != Limit.MAX_SRQ_WR && limit != Limit.MAX_SRQ_SGE))
                // Only the kernel's verbs have this one, so no text does.
                .filter(limit -> limit != Limit.MAX_FAST_REG_PAGE_LIST_LEN);
        Stream<Figure> figures = Stream.of(Figure.DEVICE_CAP_FLAGS, Figure.ATOMIC_CAP, Figure.MAX_MTU)
                .filter(figure -> !adapter.figures().containsKey(figure));
        return Stream.concat(limits, figures).map(Object::toString);
    }

    private static Stream<String> lowered(Datasheet adapter, ToLongFunction<Limit> own) {
        return Arrays.stream(Limit.values())
                .filter(limit ->
                        Long.compareUnsigned(adapter.limits().getOrDefault(limit, 0L), own.applyAsLong(limit)) > 0)
                .map(limit -> limit + " " + own.applyAsLong(limit));
    }

    private static Stream<String> foreignCapabilities(Datasheet adapter) {
        long flags = adapter.get(Figure.DEVICE_CAP_FLAGS, 0);
        Stream<String> named = FOREIGN_FLAGS.entrySet().stream()
                .filter(flag -> (flags >>> flag.getKey() & 1) != 0)
                .map(Map.Entry::getValue);
        Stream<String> atomics =
                Stream.ofNullable(adapter.get(Figure.ATOMIC_CAP, 0) == ATOMIC_GLOB ? "ATOMIC_GLOB" : null);
        Stream<String> ports = Stream.ofNullable(adapter.get(Figure.PHYS_PORT_CNT, 1) > 1 ? "a second port" : null);
        return Stream.of(named, atomics, ports).flatMap(items -> items);
    }
}
