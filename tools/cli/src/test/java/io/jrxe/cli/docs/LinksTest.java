package io.jrxe.cli.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Links within the project. Those to the web are not followed. */
class LinksTest {
    private static final Path DOCS = Checkout.ROOT.resolve("docs");

    private final Page index = Page.read(DOCS.resolve("README.md"));

    @ParameterizedTest
    @MethodSource("io.jrxe.cli.docs.Page#all")
    void everyLinkLeadsToAFileOrHeading(Page page) {
        assertThat(page.destinations().filter(destination -> !works(page, destination)))
                .as("broken links in %s", page)
                .isEmpty();
    }

    @Test
    void theIndexListsEveryPage() {
        List<Path> listed = index.destinations()
                .map(link -> target(index, URI.create(link)))
                .toList();

        assertThat(Checkout.files(".md").filter(file -> file.startsWith(DOCS) && !file.equals(index.file())))
                .isNotEmpty()
                .isSubsetOf(listed);
    }

    @ParameterizedTest
    @CsvSource({
        "#guide, true",
        "#guides, false",
        "reference/tested.md#programs-under-jrxe-run, true",
        "reference/tested.md#guide, false",
        "../pom.xml, true",
        "pom.xml, false"
    })
    void aBrokenLinkIsNoticed(String destination, boolean works) {
        assertThat(works(index, destination)).isEqualTo(works);
    }

    private static boolean works(Page page, String destination) {
        URI link = URI.create(destination);
        if (link.isAbsolute()) {
            return true;
        }
        Path target = target(page, link);
        return target.startsWith(Checkout.ROOT)
                && Files.exists(target)
                && (link.getFragment() == null || Page.read(target).anchors().contains(link.getFragment()));
    }

    private static Path target(Page page, URI link) {
        return link.getPath().isEmpty()
                ? page.file()
                : page.file().resolveSibling(link.getPath()).normalize();
    }
}
