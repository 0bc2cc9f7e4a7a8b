package io.jrxe.junit;

import io.jrxe.verbs.SendWr;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Event;

/** Runs sample tests, which are nested classes so that the build does not run them by itself. */
final class Launch {
    private Launch() {}

    record Outcome(String name, Throwable failure) {
        /** The messages of the failure and of all that it carries. */
        String text() {
            return Stream.concat(Stream.of(failure), Stream.of(failure.getSuppressed()))
                    .map(Throwable::getMessage)
                    .collect(Collectors.joining("\n"));
        }
    }

    static List<Outcome> method(Path captures, Class<?> samples, String name, String... settings) {
        Method method = Stream.of(samples.getDeclaredMethods())
                .filter(candidate -> candidate.getName().equals(name))
                .findFirst()
                .orElseThrow();
        return run(captures, DiscoverySelectors.selectMethod(samples, method), settings);
    }

    /** Every finished test, and every container that failed. The settings are keys and values in turn. */
    static List<Outcome> run(Path captures, DiscoverySelector selector, String... settings) {
        EngineTestKit.Builder builder = EngineTestKit.engine("junit-jupiter")
                .selectors(selector)
                .configurationParameter("jrxe.captures", captures.toString());
        for (int i = 0; i < settings.length; i += 2) {
            builder.configurationParameter(settings[i], settings[i + 1]);
        }
        List<Outcome> outcomes = new ArrayList<>();
        for (Event event : builder.execute().allEvents().finished().list()) {
            Throwable failure = event.getRequiredPayload(TestExecutionResult.class)
                    .getThrowable()
                    .orElse(null);
            if (event.getTestDescriptor().isTest() || failure != null) {
                outcomes.add(new Outcome(event.getTestDescriptor().getDisplayName(), failure));
            }
        }
        return outcomes;
    }

    static void write(Host from, Host to, int length) {
        from.post(SendWr.write(1, to.remote(0), from.sge(0, length)));
        from.assertCompletion().succeeded();
    }
}
