package io.jrxe.uverbs.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DescriptorTableTest {
    private final List<String> closed = new ArrayList<>();
    private final DescriptorTable table = new DescriptorTable();

    @Test
    void aFileIsClosedWithItsLastNumber() {
        table.open(3, () -> closed.add("first"), null);
        table.duplicate(3, 4);
        table.duplicate(3, 4);
        table.duplicate(4, 4);

        table.close(3);
        assertThat(closed).isEmpty();
        table.close(4);
        assertThat(closed).containsExactly("first");
    }

    @Test
    void aDuplicateTakesTheNumberOfAnotherFile() {
        table.open(3, () -> closed.add("first"), null);
        table.open(4, () -> closed.add("second"), null);

        table.duplicate(3, 4);
        assertThat(closed).containsExactly("second");
        assertThat(table.file(4)).isEqualTo(table.file(3));

        table.closeAll();
        assertThat(closed).containsExactly("second", "first");
    }
}
