package io.jrxe.interop.support;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Finds other people's programs. A missing one fails the test and says what to install. */
public final class Tools {
    private Tools() {}

    /** The program with this absolute path, or with this name on the PATH. */
    public static Command require(String program, String debianPackage) {
        return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> Path.of(folder).resolve(program))
                .filter(Files::isExecutable)
                .findFirst()
                .map(path -> Command.of(path))
                .orElseThrow(() -> missing(program, debianPackage));
    }

    /** Debian's own Python, because another on the PATH does not see Debian's modules. */
    public static Command python() {
        return require("/usr/bin/python3", "python3");
    }

    /** The Java that runs the tests. */
    public static Command java() {
        return Command.of(Path.of(System.getProperty("java.home"), "bin", "java"));
    }

    static AssertionError missing(String what, String debianPackage) {
        return new AssertionError(what + " is missing: run `apt-get install " + debianPackage + "`");
    }
}
