package io.jrxe.interop.install;

import static io.jrxe.interop.install.FirstSteps.THIS_JDK;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.install.GuideProject.Layout;
import io.jrxe.interop.support.Command;
import io.jrxe.interop.support.Locations;
import io.jrxe.interop.support.Result;
import io.jrxe.interop.support.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A clone of the last commit, and so without changes that are not committed. */
class FreshCloneIT {
    /** What JDK 24 and later say when Netty loads its library without a flag. */
    private static final Pattern NATIVE_ACCESS_WARNING = Pattern.compile("""
            WARNING: A restricted method in java.lang.System has been called
            WARNING: .* has been called by io.netty.util.internal.NativeLibraryUtil .*
            WARNING: Use --enable-native-access=.*
            WARNING: Restricted methods will be blocked .*
            """);

    @TempDir
    static Path temporary;

    private static Path clone;
    private static Path guide;
    private static Maven maven;

    @BeforeAll
    static void cloneAndInstallAsTheGuideSays() throws IOException {
        clone = temporary.resolve("my clone");
        Tools.require("git", "git")
                .with("clone", Locations.projectRoot(), clone)
                .output();
        guide = clone.resolve("docs/guide/junit.md");
        maven = new Maven(temporary);

        Result first = FirstSteps.in(temporary, THIS_JDK)
                .with(clone.resolve("jrxe"), "--version")
                .run();
        assertThat(first.assertSuccess().out()).matches("jrxe \\d\\S+\n");
        assertThat(first.err()).isEqualTo("jrxe: building\n");

        String arguments = "install -pl tools/junit -am -Dquick -Dmaven.test.skip";
        assertThat(guide).content().contains("mvn " + arguments);
        maven.in(clone, THIS_JDK).with(List.of(arguments.split(" "))).output();
    }

    @Test
    void theLauncherWorksThroughALinkAndBuildsOnlyOnce() throws IOException {
        FirstSteps.work(
                Files.createSymbolicLink(temporary.resolve("jrxe"), clone.resolve("jrxe")), THIS_JDK, temporary);
    }

    static Stream<Path> jdks() {
        return Stream.of(THIS_JDK, Locations.jdk25());
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void theGuidesProjectPassesWithNoFlagAndNoWarning(Path jdk) throws IOException {
        for (Layout layout : Layout.values()) {
            Path project = GuideProject.write(guide, layout, temporary);
            Command test = maven.in(project, jdk).with("test");
            // Only the first build may have to download a plugin.
            Result result = (layout == Layout.CLASS_PATH ? test : withOnlyLoopback(test.with("--offline"))).run();

            String printed = withoutColours(result.assertSuccess().out() + result.err());
            assertThat(NATIVE_ACCESS_WARNING.matcher(printed).replaceFirst(""))
                    .as("%s", layout)
                    .isBlank();
            assertPassed(project, "UploaderTest", 3);
            assertPassed(project, "EveryLossTest", 5);
            assertPassed(project, "ClusterTest", 3);
            assertPassed(project, "LoadingTest", 3);

            List<String> loading = Files.readAllLines(project.resolve("loading.txt"));
            assertThat(Path.of(loading.get(0)).toRealPath()).isEqualTo(jdk.toRealPath());
            assertThat(loading.get(1)).isEqualTo(modulesOf(layout));
            if (layout != Layout.TESTS_ON_CLASS_PATH) {
                assertThat(FirstSteps.quietOutput(withOnlyLoopback(udpProgram(project, jdk, layout, loading.get(2)))))
                        .isEmpty();
            }
        }
    }

    /** Surefire resolves every module on the path, which a plain JVM does not. The flags are those of install.md. */
    private static Command udpProgram(Path project, Path jdk, Layout layout, String path) {
        String main = GuideProject.PACKAGE + ".LoadingTest";
        Command java = FirstSteps.in(project, jdk).with(jdk.resolve("bin/java"));
        return layout == Layout.CLASS_PATH
                ? java.with("--enable-native-access=ALL-UNNAMED", "-cp", path, main)
                : java.with(
                        "--enable-native-access=io.netty.common", "-p", path, "-m", GuideProject.MODULE + "/" + main);
    }

    private static String modulesOf(Layout layout) {
        return switch (layout) {
            case CLASS_PATH -> "null null null";
            case TESTS_ON_CLASS_PATH -> "io.jrxe.verbs null null";
            case MODULE_PATH -> "io.jrxe.verbs io.jrxe.engine io.jrxe.junit";
        };
    }

    /** As in many containers, there is then no MAC address. */
    private static Command withOnlyLoopback(Command command) {
        return Tools.require("unshare", "util-linux")
                .with(
                        "--net",
                        "sh",
                        "-c",
                        "\"$0\" link set lo up && exec \"$@\"",
                        Tools.require("ip", "iproute2"),
                        command)
                .within(command.deadline());
    }

    private static void assertPassed(Path project, String test, int count) {
        assertThat(project.resolve("target/surefire-reports/" + GuideProject.PACKAGE + "." + test + ".txt"))
                .content()
                .contains("Tests run: " + count + ", Failures: 0, Errors: 0, Skipped: 0");
    }

    /** Debian's Maven resets the terminal's colours even in batch mode. */
    private static String withoutColours(String text) {
        return text.replace("\033[0m", "");
    }
}
