package io.jrxe.uverbs.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeferredTasksTest {
    @Test
    void manyRepeatingChecksTakeTurns() {
        DeferredTasks tasks = new DeferredTasks(() -> {});
        List<Integer> checked = new ArrayList<>();
        IntStream.range(0, 1000).forEach(number -> tasks.repeat(() -> checked.add(number)));
        tasks.runPending();

        tasks.runRepeating();
        assertThat(checked).hasSizeBetween(1, 200);

        while (checked.size() < 2000) {
            tasks.runRepeating();
        }
        assertThat(checked.subList(0, 2000))
                .isEqualTo(IntStream.range(0, 2000)
                        .map(turn -> turn % 1000)
                        .boxed()
                        .toList());
    }
}
