package io.jrxe.bench.probe;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A command line, and what it adds to the environment. */
record Invocation(List<String> words, Map<String, String> environment) {
    static Invocation of(Object... words) {
        return new Invocation(List.of(), Map.of()).with(words);
    }

    Invocation with(Object... more) {
        return withAll(Arrays.stream(more).map(String::valueOf).toList());
    }

    Invocation withAll(List<String> more) {
        return new Invocation(Stream.concat(words.stream(), more.stream()).toList(), environment);
    }

    Invocation setting(String variable, String value) {
        Map<String, String> more = new HashMap<>(environment);
        more.put(variable, value);
        return new Invocation(words, more);
    }
}
