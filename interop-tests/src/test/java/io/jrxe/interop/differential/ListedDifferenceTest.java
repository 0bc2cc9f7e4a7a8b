package io.jrxe.interop.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The suite must be able to fail. */
class ListedDifferenceTest {
    private static final String KERNEL = "cq/size: 0 entries = EINVAL\ncq/size: 1 entry = ok\ncq/size: end = ok\n";

    @Test
    void changedMissingAndExtraLinesAreDifferences() {
        String jrxe = "cq/size: 0 entries = ok\ncq/size: 1 entry = ok\ncq/size: extra = 1\n";

        assertThat(Difference.between(KERNEL, "linux", KERNEL)).isEmpty();
        assertThat(Difference.between(KERNEL, "linux", jrxe))
                .containsExactly(
                        new Difference("cq/size: 0 entries", "linux", "EINVAL", "ok"),
                        new Difference("cq/size: end", "linux", "ok", Difference.ABSENT),
                        new Difference("cq/size: extra", "linux", Difference.ABSENT, "1"));
    }

    @Test
    void aRepeatedObservationIsRefused() {
        assertThatThrownBy(() -> Difference.between(KERNEL, "linux", KERNEL + KERNEL))
                .hasMessageContaining("cq/size: 0 entries");
    }

    @Test
    void aRowCoversOnlyItsProfileAndItsValues() {
        List<ListedDifference> rows =
                ListedDifference.allIn("| `cq/size: * entries` | strict | `EINVAL` | a\\|b | Hardware does. |\n");

        assertThat(rows).singleElement().satisfies(row -> {
            assertThat(row.covers(new Difference("cq/size: 0 entries", "strict", "EINVAL", "a|b")))
                    .isTrue();
            assertThat(List.of(
                            new Difference("cq/size: 1 entry", "strict", "EINVAL", "a|b"),
                            new Difference("cq/size: 0 entries", "linux", "EINVAL", "a|b"),
                            new Difference("cq/size: 0 entries", "strict", "ok", "a|b"),
                            new Difference("cq/size: 0 entries", "strict", "EINVAL", "a")))
                    .noneMatch(row::covers);
        });
    }

    @Test
    void aRowNeedsAReason() {
        assertThatThrownBy(() -> ListedDifference.allIn("| `cq/size: end` | both | ok | hung | |"))
                .hasMessageContaining("reason");
    }
}
