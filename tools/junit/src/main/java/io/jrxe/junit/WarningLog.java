package io.jrxe.junit;

import io.jrxe.engine.Warning;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.opentest4j.AssertionFailedError;

/** A fabric's first warnings. Those that fail the test keep the stack of the call that drew them. Thread-safe. */
final class WarningLog implements Consumer<Warning> {
    private static final int MAX_WARNINGS = 1000;
    private static final int MAX_FAILURES = 10;

    private final Set<Warning.Kind> allowed;
    private final List<Warning> warnings = new ArrayList<>();
    private final List<AssertionError> failures = new ArrayList<>();
    private volatile boolean muted;

    WarningLog(Set<Warning.Kind> allowed) {
        this.allowed = allowed;
    }

    /** Never throws, since the code under test might catch it. */
    @Override
    public synchronized void accept(Warning warning) {
        if (muted) {
            return;
        }
        if (warnings.size() < MAX_WARNINGS) {
            warnings.add(warning);
        }
        if (warning.kind().isMisuse() && !allowed.contains(warning.kind()) && failures.size() < MAX_FAILURES) {
            failures.add(new AssertionFailedError(warning.device() + ": " + warning.message()
                    + "\nIf the test means to do this, add @AllowMisuse(Warning.Kind." + warning.kind() + ")."));
        }
    }

    /** For what the extension itself does. */
    void ignoreDuring(Runnable action) {
        muted = true;
        try {
            action.run();
        } finally {
            muted = false;
        }
    }

    synchronized List<Warning> warnings() {
        return List.copyOf(warnings);
    }

    synchronized List<AssertionError> failures() {
        return List.copyOf(failures);
    }
}
