package io.jrxe.cli.docs;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The project's files, without what builds have made. */
final class Checkout {
    static final Path ROOT = Path.of("..", "..").toAbsolutePath().normalize();

    private static final Set<String> NOT_SOURCE = Set.of(".git", "target", "node_modules");
    private static final List<Path> FILES = under(ROOT.toFile()).sorted().toList();

    private Checkout() {}

    static Stream<Path> files(String ending) {
        return FILES.stream().filter(file -> file.toString().endsWith(ending));
    }

    private static Stream<Path> under(File file) {
        File[] children = file.listFiles((folder, name) -> !NOT_SOURCE.contains(name));
        return children == null ? Stream.of(file.toPath()) : Stream.of(children).flatMap(Checkout::under);
    }
}
