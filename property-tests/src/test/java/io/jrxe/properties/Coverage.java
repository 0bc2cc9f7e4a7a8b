package io.jrxe.properties;

import java.util.Set;
import net.jqwik.api.statistics.Statistics;

/** Shows that a generator reaches what it is meant to. */
final class Coverage {
    private Coverage() {}

    /** Fails the property unless each of these is seen in at least this percentage of its tries. */
    static void require(Set<? extends Enum<?>> seen, double percentage, Enum<?>... wanted) {
        for (Enum<?> each : wanted) {
            Statistics.label(each.name())
                    .collect(seen.contains(each))
                    .coverage(checker -> checker.check(true).percentage(share -> share >= percentage));
        }
    }
}
