package io.jrxe.junit;

import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.fault.InjectedFault;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.engine.trace.TraceListener;
import io.jrxe.wire.PacketText;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.jupiter.api.extension.TestWatcher;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.AssertionFailedError;

/** The runs of {@link EachPacketLoss}. JUnit finishes one before it asks for the next, so the first can plan the rest. */
final class LossSweep implements TestTemplateInvocationContextProvider {
    @Override
    public boolean supportsTestTemplate(ExtensionContext template) {
        return AnnotationSupport.isAnnotated(template.getElement(), EachPacketLoss.class);
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext template) {
        TestSettings settings = TestSettings.of(template);
        if (settings.wallClock() || template.getExecutionMode() == ExecutionMode.CONCURRENT) {
            throw new ExtensionConfigurationException(
                    "@EachPacketLoss repeats its first run exactly, so it takes neither wallClock nor @Execution(CONCURRENT)");
        }
        int maxPackets = AnnotationSupport.findAnnotation(template.getElement(), EachPacketLoss.class)
                .orElseThrow()
                .maxPackets();
        FirstRun first = new FirstRun(settings, maxPackets);
        return Stream.concat(Stream.of(first), Stream.of(first).flatMap(FirstRun::losses));
    }

    /** One invocation, which loses the packet with this number, counting from 1. */
    private abstract static class Run
            implements TestTemplateInvocationContext, BeforeEachCallback, AfterEachCallback, TraceListener {
        final TestSettings settings;
        final long number;
        boolean selected;
        long sent;
        private Runnable endRule = () -> {};

        Run(TestSettings settings, long number) {
            this.settings = settings;
            this.number = number;
        }

        abstract void onSent(String packet);

        abstract void verify();

        @Override
        public final List<Extension> getAdditionalExtensions() {
            selected = true;
            return List.of(this);
        }

        @Override
        public final void beforeEach(ExtensionContext test) {
            TestFabric fabric = FabricExtension.fabricOf(test, () -> settings);
            InjectedFault loss = fabric.inject(FaultRule.drop().nth(number));
            endRule = () -> fabric.log.ignoreDuring(loss::close);
            fabric.listen(this);
        }

        @Override
        public final void onEvent(TraceEvent event) {
            if (event instanceof TraceEvent.PacketSent packet) {
                sent++;
                onSent(packet.device() + " "
                        + PacketText.brief(packet.datagram().view()));
            }
        }

        @Override
        public final void afterEach(ExtensionContext test) {
            endRule.run();
            endRule = () -> {}; // so that the fabric can be collected
            if (test.getExecutionException().isEmpty()) {
                verify();
            }
        }
    }

    private static final class FirstRun extends Run implements TestWatcher {
        private final int maxPackets;
        private final List<String> packets = new ArrayList<>();
        private int planned;
        private boolean passed;

        /** It too has a rule, out of reach, so that the test's own rules draw the same random numbers in every run. */
        FirstRun(TestSettings settings, int maxPackets) {
            super(settings, Long.MAX_VALUE);
            this.maxPackets = maxPackets;
        }

        @Override
        public String getDisplayName(int index) {
            return "no loss";
        }

        @Override
        void onSent(String packet) {
            if (sent <= maxPackets) {
                packets.add(packet);
            }
        }

        @Override
        void verify() {
            if (sent == 0) {
                throw new AssertionFailedError("the test sent no packet, so there is none to lose");
            }
            if (sent > maxPackets) {
                throw new AssertionFailedError("the test sent " + sent + " packets; send fewer, or raise"
                        + " @EachPacketLoss(maxPackets = " + maxPackets + ")");
            }
            planned = packets.size();
        }

        @Override
        public void testSuccessful(ExtensionContext test) {
            passed = true;
        }

        /** An IDE can select one invocation by its number. Then this run was left out, and any number must be on offer. */
        Stream<TestTemplateInvocationContext> losses() {
            return IntStream.rangeClosed(1, !selected ? maxPackets : passed ? planned : 0)
                    .mapToObj(n -> new LossRun(settings, n, selected ? packets.get(n - 1) : null));
        }
    }

    private static final class LossRun extends Run {
        private final @Nullable String expected;
        private @Nullable String lost;

        LossRun(TestSettings settings, int number, @Nullable String expected) {
            super(settings, number);
            this.expected = expected;
        }

        @Override
        public String getDisplayName(int index) {
            return "loses packet " + number + (expected == null ? "" : ": " + expected);
        }

        @Override
        void onSent(String packet) {
            if (sent == number) {
                lost = packet;
            }
        }

        @Override
        void verify() {
            if (lost == null || (expected != null && !expected.equals(lost))) {
                throw new AssertionFailedError("the test does not repeat itself: packet " + number + " was "
                        + Objects.requireNonNullElse(lost, "never sent")
                        + (expected == null ? "" : ", and in the first run it was " + expected));
            }
        }
    }
}
