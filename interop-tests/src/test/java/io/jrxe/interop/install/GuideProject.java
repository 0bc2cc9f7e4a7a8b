package io.jrxe.interop.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.support.ManualPage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The Maven project that the testing guide dictates, and one more test that looks at how jrxe was loaded. */
final class GuideProject {
    static final String PACKAGE = "io.jrxe.examples.guide";
    static final String MODULE = "uploader";

    /** Where the libraries are when the tests run. */
    enum Layout {
        CLASS_PATH,
        /** What Maven does for a project with a descriptor in src/main alone. */
        TESTS_ON_CLASS_PATH,
        MODULE_PATH
    }

    private GuideProject() {}

    static Path write(Path guide, Layout layout, Path parent) throws IOException {
        Path project = Files.createTempDirectory(parent, "my project ");
        Map<String, String> files = ManualPage.read(guide).files();
        assertThat(files).as("files of the guide").hasSize(6);
        for (Map.Entry<String, String> file : files.entrySet()) {
            // Two modules cannot share a package, so the code and its tests become one.
            String name = layout == Layout.MODULE_PATH ? file.getKey().replace("src/main", "src/test") : file.getKey();
            save(project.resolve(name), file.getValue());
        }
        try (InputStream test = GuideProject.class.getResourceAsStream("LoadingTest.java")) {
            save(
                    project.resolve("src/test/java/" + PACKAGE.replace('.', '/') + "/LoadingTest.java"),
                    new String(test.readAllBytes(), StandardCharsets.UTF_8));
        }
        if (layout == Layout.TESTS_ON_CLASS_PATH) {
            save(project.resolve("src/main/java/module-info.java"), descriptor("io.jrxe.verbs"));
        } else if (layout == Layout.MODULE_PATH) {
            save(project.resolve("src/test/java/module-info.java"), descriptor("io.jrxe.junit; requires io.jrxe.lab"));
        }
        return project;
    }

    private static String descriptor(String required) {
        return "open module " + MODULE + " { requires " + required + "; }\n";
    }

    private static void save(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }
}
