package io.jrxe.engine.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimelineTest {
    private record Due(int timer, long deadline) {}

    @Test
    void timersFireByDeadlineAndThenInTheOrderOfTheirStarts() {
        Timeline timeline = new Timeline();
        List<Due> fired = new ArrayList<>();
        List<Timeline.Timer> timers = IntStream.range(0, 300)
                .mapToObj(i -> timeline.newTimer(() -> fired.add(new Due(i, timeline.now()))))
                .toList();
        List<Due> pending = new ArrayList<>();
        List<Due> expected = new ArrayList<>();
        Random random = new Random(1);
        for (int step = 0; step < 20_000; step++) {
            int chosen = random.nextInt(timers.size());
            int action = random.nextInt(6);
            if (action == 0 && timeline.fireNext(Timeline.NEVER)) {
                pending.sort(Comparator.comparingLong(Due::deadline)); // which is stable
                expected.add(pending.remove(0));
                continue;
            }
            pending.removeIf(due -> due.timer == chosen);
            if (action == 1) {
                timers.get(chosen).stop();
            } else {
                pending.add(new Due(chosen, timeline.now() + random.nextInt(20)));
                timers.get(chosen).startAt(pending.get(pending.size() - 1).deadline);
            }
        }
        assertThat(fired).hasSizeGreaterThan(3000).isEqualTo(expected);
    }
}
