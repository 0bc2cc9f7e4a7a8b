package io.jrxe.analyzer.finding;

import io.jrxe.analyzer.decode.Event;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The frames that show something: the first few, as a flood of them shows no more. */
public final class Evidence {
    private static final int MAX_FRAMES = 64;

    private final Set<Long> frames = new TreeSet<>();

    public static Evidence of(@Nullable Event... events) {
        Evidence evidence = new Evidence();
        for (Event event : events) {
            evidence.add(event);
        }
        return evidence;
    }

    public Evidence add(@Nullable Event event) {
        return event == null ? this : addFrame(event.frame());
    }

    public Evidence addFrame(long frame) {
        if (frames.size() < MAX_FRAMES) {
            frames.add(frame);
        }
        return this;
    }

    public Evidence add(Evidence other) {
        for (Iterator<Long> each = other.frames.iterator(); each.hasNext() && frames.size() < MAX_FRAMES; ) {
            frames.add(each.next());
        }
        return this;
    }

    public List<Long> frames(boolean otherEnd) {
        return frames.stream()
                .filter(frame -> frame < 0 == otherEnd)
                .map(Math::abs)
                .sorted()
                .toList();
    }
}
