package io.jrxe.uverbs.client;

import io.jrxe.verbs.Errno;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;

/**
 * Tells a process's failures from its probes.
 *
 * <p>Libraries learn what a device can do by trying, and are not wrong to. A refusal that could be the answer to such a
 * question is held back until the process shows that it has coped. If it does not, because it ends, stalls or fails in
 * another way, the refusal is explained like any other.
 */
final class RefusalLog {
    static final Duration LONGEST_HOLD = Duration.ofSeconds(3);
    static final int MOST_HELD = 64;

    /** A process makes these calls when it gives up too, so they show nothing. */
    private static final Pattern TEARDOWN = Pattern.compile("destroy|dealloc|dereg|close|detach|leave|disconnect");

    /** What a refused call may have been meant to find out. */
    private enum Question {
        /** How large may it be? */
        LIMIT,
        /** Is this address the device's? */
        ADDRESS,
        /** Does the device have this? */
        FEATURE
    }

    private record Held(Question question, String call, String text) {}

    private final Consumer<String> failures;
    private final Consumer<String> probes;
    private final LongSupplier nanoTime;
    private final Set<Held> held = new LinkedHashSet<>();
    private final Set<String> callsThatSucceeded = new HashSet<>();
    private long heldSince;

    RefusalLog(Consumer<String> failures, Consumer<String> probes, LongSupplier nanoTime) {
        this.failures = failures;
        this.probes = probes;
        this.nanoTime = nanoTime;
    }

    void onRefusal(String call, Errno errno, String text) {
        Optional<Question> question = questionBehind(call, errno, text);
        if (question.isEmpty() || held.size() == MOST_HELD) {
            explainHeld();
            failures.accept(text);
            return;
        }
        if (held.isEmpty()) {
            heldSince = nanoTime.getAsLong();
        }
        held.add(new Held(question.get(), call, text));
    }

    void onSuccess(String call) {
        callsThatSucceeded.add(call);
        if (held.isEmpty() || TEARDOWN.matcher(call).find()) {
            return;
        }
        List<Held> answered =
                held.stream().filter(refusal -> hasCopedWith(refusal, call)).toList();
        for (Held probe : answered) {
            held.remove(probe);
            probes.accept(probe.text);
        }
    }

    /** Explains what has been held for too long, and returns whether anything is still held. */
    boolean explainOverdue() {
        if (nanoTime.getAsLong() - heldSince >= LONGEST_HOLD.toNanos()) {
            explainHeld();
        }
        return !held.isEmpty();
    }

    void explainHeld() {
        held.forEach(refusal -> failures.accept(refusal.text));
        held.clear();
    }

    private static Optional<Question> questionBehind(String call, Errno errno, String text) {
        if (errno == Errno.EOPNOTSUPP || errno == Errno.ENOSYS) {
            return Optional.of(Question.FEATURE);
        }
        if (errno == Errno.EINVAL && text.contains(" exceeds the device's ")) {
            return Optional.of(Question.LIMIT);
        }
        if ((errno == Errno.ENODEV || errno == Errno.EADDRNOTAVAIL) && call.equals("rdma_bind_addr")) {
            return Optional.of(Question.ADDRESS);
        }
        return Optional.empty();
    }

    /** A bisection, or a walk through the host's addresses, may have had its last success before its last refusal. */
    private boolean hasCopedWith(Held refusal, String latestSuccess) {
        boolean foundOneThatWorks = callsThatSucceeded.contains(refusal.call);
        return switch (refusal.question) {
            case LIMIT -> refusal.call.equals(latestSuccess) || (foundOneThatWorks && valuesTried(refusal.call) > 1);
            case ADDRESS -> foundOneThatWorks;
            case FEATURE -> true;
        };
    }

    private long valuesTried(String call) {
        return held.stream().filter(refusal -> refusal.call.equals(call)).count();
    }
}
