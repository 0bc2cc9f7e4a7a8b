package io.jrxe.bench.baseline;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.bench.baseline.Batches.Batch;
import org.junit.jupiter.api.Test;

class BatchesTest {
    @Test
    void aWritesLongerFirstPacketTakesOnlyOneMoreWithIt() {
        assertThat(Batches.of(Batches.Stream.WRITE))
                .containsExactly(new Batch(2, 4128, 4128 + 4112), new Batch(14, 4112, 14 * 4112));
    }

    @Test
    void aReadsLastResponseSharesABatchWithTheNextOnesFirst() {
        assertThat(Batches.of(Batches.Stream.READ))
                .containsExactly(new Batch(3, 4116, 2 * 4116 + 4112), new Batch(13, 4112, 13 * 4112));
    }
}
