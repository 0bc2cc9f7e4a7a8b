package io.jrxe.uverbs.client;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Work that the engine's callbacks leave for the daemon's thread, as they may not change the device themselves. */
public final class DeferredTasks {
    private static final int MOST_CHECKS_AT_ONCE = 128;

    private final Map<Object, Runnable> pending = new LinkedHashMap<>();
    private final Set<BooleanSupplier> repeating = new LinkedHashSet<>();
    private final Runnable wakeUp;
    private volatile boolean anyPending;
    private volatile boolean anyRepeating;

    public DeferredTasks(Runnable wakeUp) {
        this.wakeUp = wakeUp;
    }

    /** Does nothing if this subject has a task waiting. */
    public void add(Object subject, Runnable task) {
        pending.putIfAbsent(subject, task);
        if (!anyPending) {
            anyPending = true;
            wakeUp.run();
        }
    }

    /** Runs a check every few milliseconds, until it returns false. */
    public void repeat(BooleanSupplier check) {
        add(check, () -> {
            repeating.add(check);
            anyRepeating = true;
        });
    }

    /** This and the next need no lock. */
    public boolean anyPending() {
        return anyPending;
    }

    public boolean anyRepeating() {
        return anyRepeating;
    }

    public void runPending() {
        while (!pending.isEmpty()) {
            Iterator<Runnable> oldest = pending.values().iterator();
            Runnable task = oldest.next();
            oldest.remove();
            task.run();
        }
        anyPending = false;
    }

    /** When there are many checks they take turns, so that no call waits for all of them. */
    public void runRepeating() {
        for (int left = Math.min(repeating.size(), MOST_CHECKS_AT_ONCE); left > 0; left--) {
            BooleanSupplier check = repeating.iterator().next();
            repeating.remove(check);
            if (check.getAsBoolean()) {
                repeating.add(check);
            }
        }
        anyRepeating = !repeating.isEmpty();
    }
}
