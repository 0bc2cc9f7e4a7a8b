package io.jrxe.junit;

import java.lang.reflect.Parameter;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.opentest4j.TestAbortedException;

/** Makes a test's fabric when it is first asked for, and judges and closes it after the test. */
final class FabricExtension implements ParameterResolver, AfterEachCallback {
    private static final ExtensionContext.Namespace NAMESPACE =
            ExtensionContext.Namespace.create(FabricExtension.class);

    static TestFabric fabricOf(ExtensionContext test, Supplier<TestSettings> settings) {
        return test.getStore(NAMESPACE)
                .getOrComputeIfAbsent(TestFabric.class, key -> new TestFabric(settings.get()), TestFabric.class);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext test) {
        Class<?> type = parameter.getParameter().getType();
        return type == TestFabric.class || type == Host.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext test) {
        if (test.getTestMethod().isEmpty()) {
            throw new ParameterResolutionException(
                    "each test has its own fabric, so take it in the test or a @BeforeEach method, not in "
                            + parameter.getDeclaringExecutable());
        }
        TestFabric fabric = fabricOf(test, () -> TestSettings.of(test));
        if (parameter.getParameter().getType() == TestFabric.class) {
            return fabric;
        }
        List<Parameter> hosts = Stream.of(parameter.getDeclaringExecutable().getParameters())
                .filter(candidate -> candidate.getType() == Host.class)
                .toList();
        if (hosts.size() != 2) {
            throw new ParameterResolutionException("a connection has two Host parameters, not " + hosts.size()
                    + "; for any other number take a TestFabric and call newHost");
        }
        boolean named = hosts.get(0).isNamePresent();
        return fabric.pair(
                        named ? hosts.get(0).getName() : "first",
                        named ? hosts.get(1).getName() : "second")
                .get(hosts.indexOf(parameter.getParameter()));
    }

    @Override
    public void afterEach(ExtensionContext test) {
        TestFabric fabric = test.getStore(NAMESPACE).remove(TestFabric.class, TestFabric.class);
        if (fabric == null) {
            return;
        }
        Throwable failure = test.getExecutionException().orElse(null);
        // A test that was cut short had no chance to close its objects.
        List<AssertionError> problems = fabric.finish(failure == null);
        if (failure instanceof TestAbortedException || (failure == null && problems.isEmpty())) {
            return;
        }
        FailureReport report = FailureReport.of(test, fabric);
        if (failure != null) {
            problems.forEach(failure::addSuppressed);
            failure.addSuppressed(report);
            return;
        }
        AssertionError first = problems.get(0);
        problems.stream().skip(1).forEach(first::addSuppressed);
        first.addSuppressed(report);
        throw first;
    }
}
