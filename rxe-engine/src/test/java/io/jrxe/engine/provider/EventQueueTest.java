package io.jrxe.engine.provider;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EventQueueTest {
    @Test
    void withdrawingOneSubjectLeavesTheOthersInOrder() {
        EventQueue<String> events = new EventQueue<>();
        Object kept = new Object();
        Object destroyed = new Object();
        events.add(destroyed, "read in time");
        events.add(kept, "first");
        events.add(destroyed, "withdrawn");
        events.add(null, "second");
        events.add(kept, "third");

        assertThat(events.removeOldest()).isEqualTo("read in time");
        events.withdraw(destroyed);

        assertThat(Stream.generate(events::removeOldest).limit(3)).containsExactly("first", "second", "third");
        assertThat(events.isEmpty()).isTrue();
    }
}
