package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.jrxe.interop.support.Locations;
import io.jrxe.interop.support.ManualPage;
import io.jrxe.interop.support.Result;
import io.jrxe.interop.support.Running;
import io.jrxe.interop.support.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Runs the steps of the README's CI job as written, as a user without rights, from a checkout in which nothing is built.
 * The sandbox has no network, so a server on its loopback stands in for Maven Central, and sudo only checks that the
 * packages are there.
 */
class CiJobIT {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final int PORT = 8080;
    private static final String SETTINGS = """
            <settings>
              <mirrors><mirror><id>folder</id><mirrorOf>*</mirrorOf><url>http://127.0.0.1:%d</url></mirror></mirrors>
            </settings>
            """.formatted(PORT);

    private static JsonNode steps;
    private static Running central;

    @BeforeAll
    static void checkOut() throws IOException {
        List<String> jobs =
                ManualPage.read(Locations.projectRoot().resolve("README.md")).blocks("yaml");
        assertThat(jobs).hasSize(1);
        steps = new YAMLMapper().readTree(jobs.get(0)).at("/jobs/rdma/steps");

        WorkingTree.copyTo(SANDBOX.file("third_party/jrxe"));
        SANDBOX.install("sudo", "endpoint.h", "transfer.c");
        central = SANDBOX.asRoot(Tools.python(), "-m", "http.server", PORT, "--bind", "127.0.0.1")
                .with("--directory", Locations.mavenRepository())
                .start();
        SANDBOX.awaitTcpListener(central, PORT);
        SANDBOX.command("mkdir", ".m2").output();
        Files.writeString(SANDBOX.file(".m2/settings.xml"), SETTINGS);
    }

    @AfterAll
    static void stopTheServer() {
        central.close();
    }

    @Test
    void aSoundProjectPassesWithAndWithoutLoss() throws IOException {
        Map<String, Result> ran = runJob("test:\n\t$(CC) transfer.c -o transfer -libverbs\n\t./transfer 1\n");

        ran.values().forEach(Result::assertSuccess);
        assertThat(ran.keySet()).containsExactly("Install", "Test", "Test under loss");
        for (String step : List.of("Test", "Test under loss")) {
            assertThat(ran.get(step).out()).contains("moved and checked");
            assertThat(ran.get(step).err()).containsPattern("used rxe0: .* [1-9]\\d* packets sent");
        }
    }

    @Test
    void aFailureIsExplained() throws IOException {
        Map<String, Result> ran = runJob("test:\n\trping -c -a 127.0.0.1 -C 1\n");

        ran.get("Install").assertSuccess();
        assertThat(ran.keySet()).containsExactly("Install", "Test", "Explain a failure");
        assertThat(ran.get("Explain a failure").out()).contains("error cm-rejected");
    }

    @Test
    void aSuiteThatSkipsItsRdmaTestsFails() throws IOException {
        Map<String, Result> ran = runJob("test:\n\t@echo skipped\n");

        assertThat(ran.get("Test").assertStatus(1).err()).contains("it never opened rxe0");
    }

    /** As GitHub does: after a step has failed, only those with {@code if: failure()} run. */
    private static Map<String, Result> runJob(String makefile) throws IOException {
        Files.writeString(SANDBOX.file("Makefile"), makefile);
        Map<String, Result> ran = new LinkedHashMap<>();
        for (JsonNode step : steps) {
            boolean failed = ran.values().stream().anyMatch(result -> result.status() != 0);
            if (step.has("run") && step.path("if").asText().equals(failed ? "failure()" : "")) {
                // Java takes the home from the password file, where this user has none.
                Result result = SANDBOX.command("MAVEN_OPTS=-Duser.home=" + SANDBOX.file(""))
                        .with("bash", "-ec", step.get("run").asText())
                        .within(Duration.ofMinutes(10))
                        .run();
                ran.put(step.get("name").asText(), result);
            }
        }
        return ran;
    }
}
