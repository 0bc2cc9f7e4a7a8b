package io.jrxe.cli.docs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.commonmark.node.Code;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.text.TextContentRenderer;

/** A Markdown file of the project. */
record Page(Path file, Node document) {
    static List<Page> all() {
        return Checkout.files(".md").map(Page::read).toList();
    }

    static Page read(Path file) {
        try {
            return new Page(file, Parser.builder().build().parse(Files.readString(file)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Where its links and images lead, as written. */
    Stream<String> destinations() {
        return Stream.concat(
                nodes(Link.class).map(Link::getDestination), nodes(Image.class).map(Image::getDestination));
    }

    /** The names that GitHub gives its headings. */
    Set<String> anchors() {
        Set<String> anchors = new HashSet<>();
        for (Heading heading : nodes(Heading.class).toList()) {
            String name = TextContentRenderer.builder()
                    .build()
                    .render(heading)
                    .strip()
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("(?U)[^\\w -]", "")
                    .replace(' ', '-');
            String unique = name;
            for (int repeat = 1; !anchors.add(unique); repeat++) {
                unique = name + "-" + repeat;
            }
        }
        return anchors;
    }

    /** What stands between backticks in its text. */
    Stream<String> codeSpans() {
        return nodes(Code.class).map(Code::getLiteral);
    }

    Stream<String> blocks(String... languages) {
        return nodes(FencedCodeBlock.class)
                .filter(block -> List.of(languages).contains(block.getInfo()))
                .map(FencedCodeBlock::getLiteral);
    }

    @Override
    public String toString() {
        return Checkout.ROOT.relativize(file).toString();
    }

    private <T extends Node> Stream<T> nodes(Class<T> type) {
        return withDescendants(document).filter(type::isInstance).map(type::cast);
    }

    private static Stream<Node> withDescendants(Node node) {
        Stream<Node> children = Stream.iterate(node.getFirstChild(), Objects::nonNull, Node::getNext);
        return Stream.concat(Stream.of(node), children.flatMap(Page::withDescendants));
    }
}
