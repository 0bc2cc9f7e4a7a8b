package io.jrxe.interop.support;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A command line, and the longest that any one wait for its process may take. */
public record Command(List<String> words, Duration deadline) {
    private static final Duration DEFAULT_DEADLINE = Duration.ofMinutes(2);

    public Command {
        words = List.copyOf(words);
    }

    /** See {@link #with} for what a word may be. */
    public static Command of(Object... words) {
        return new Command(List.of(), DEFAULT_DEADLINE).with(words);
    }

    /** Appends words. A list or another command gives all of its own, and anything else its string. */
    public Command with(Object... more) {
        Stream<String> added = Arrays.stream(more).flatMap(Command::wordsOf);
        return new Command(Stream.concat(words.stream(), added).toList(), deadline);
    }

    public Command within(Duration newDeadline) {
        return new Command(words, newDeadline);
    }

    /** Runs to the end with no input, whatever the exit status. */
    public Result run() {
        try (Running running = start()) {
            return running.awaitExit();
        }
    }

    /** Runs to the end, fails unless the exit status is 0, and returns the standard output. */
    public String output() {
        return run().assertSuccess().out();
    }

    /** Starts in the background. */
    public Running start() {
        return new Running(this);
    }

    @Override
    public String toString() {
        return String.join(" ", words);
    }

    private static Stream<String> wordsOf(Object word) {
        if (word instanceof Command command) {
            return command.words.stream();
        }
        return word instanceof List<?> list ? list.stream().flatMap(Command::wordsOf) : Stream.of(word.toString());
    }
}
