package io.jrxe.junit;

import io.jrxe.engine.plan.NetworkPlan;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ServiceLoader;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;

/** Finds and reads the file that {@link WithFabric#lab} names. */
final class LabFiles {
    private LabFiles() {}

    static NetworkPlan read(String name, Class<?> testClass) {
        NetworkPlan.Reader reader = ServiceLoader.load(NetworkPlan.Reader.class)
                .findFirst()
                .orElseThrow(() -> new ExtensionConfigurationException(
                        "to read the lab file " + name + ", add the dependency io.jrxe:rxe-lab"));
        try (InputStream in = open(name, testClass)) {
            return reader.read(name, in);
        } catch (IOException e) {
            throw new ExtensionConfigurationException(
                    "the lab file " + name + " is not a resource of " + testClass.getName() + ", and cannot be read at "
                            + Path.of(name).toAbsolutePath(),
                    e);
        }
    }

    private static InputStream open(String name, Class<?> testClass) throws IOException {
        InputStream in = testClass.getResourceAsStream(name);
        in = in != null ? in : testClass.getResourceAsStream("/" + name);
        return in != null ? in : Files.newInputStream(Path.of(name));
    }
}
