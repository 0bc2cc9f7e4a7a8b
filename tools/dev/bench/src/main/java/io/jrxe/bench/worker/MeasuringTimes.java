package io.jrxe.bench.worker;

import java.util.List;

/** How long a program runs unmeasured, and then measured. These are its first two arguments. */
public record MeasuringTimes(double warmUpSeconds, double seconds) {
    public static MeasuringTimes parse(String[] arguments) {
        return new MeasuringTimes(Double.parseDouble(arguments[0]), Double.parseDouble(arguments[1]));
    }

    public List<String> toArguments() {
        return List.of(Double.toString(warmUpSeconds), Double.toString(seconds));
    }

    public long warmUpNanos() {
        return (long) (warmUpSeconds * 1e9);
    }

    public long nanos() {
        return (long) (seconds * 1e9);
    }
}
