package io.jrxe.bench.probe;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A command line, and what it adds to the environment. */
record Launch(List<String> words, Map<String, String> environment) {
    static Launch of(Object... words) {
        return new Launch(List.of(), Map.of()).with(words);
    }

    Launch with(Object... more) {
        return withAll(Arrays.stream(more).map(String::valueOf).toList());
    }

    Launch withAll(List<String> more) {
        return new Launch(Stream.concat(words.stream(), more.stream()).toList(), environment);
    }

    Launch setting(String variable, String value) {
        Map<String, String> more = new HashMap<>(environment);
        more.put(variable, value);
        return new Launch(words, more);
    }
}
