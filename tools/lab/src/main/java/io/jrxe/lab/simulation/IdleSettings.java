package io.jrxe.lab.simulation;

import io.jrxe.engine.topology.SwitchOptions;
import io.jrxe.engine.topology.Topology;
import io.jrxe.lab.Event;
import io.jrxe.lab.Lab;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds what a lab asks for in vain, because the other half of it is missing. The figures alone would not show why. */
public final class IdleSettings {
    private IdleSettings() {}

    /** A sentence for the first case of each kind. */
    public static List<String> of(Lab lab) {
        return Stream.of(controlAtOneEnd(lab), controlWithoutMarks(lab), stormWithoutPfc(lab))
                .flatMap(Optional::stream)
                .toList();
    }

    private static Optional<String> controlAtOneEnd(Lab lab) {
        return lab.flows().stream()
                .filter(flow -> hasControl(lab, flow.from()) != hasControl(lab, flow.to()))
                .findFirst()
                .map(flow -> "congestion control needs both ends of the flow from " + flow.from() + " to " + flow.to()
                        + ", but " + (hasControl(lab, flow.from()) ? flow.to() : flow.from()) + " has none");
    }

    private static Optional<String> controlWithoutMarks(Lab lab) {
        boolean inVain = lab.flows().stream().anyMatch(flow -> hasControl(lab, flow.from()))
                && lab.topology().switches().values().stream()
                        .allMatch(options -> options.ecn().isEmpty());
        return inVain
                ? Optional.of("no switch has 'ecn', so no queue will make congestion control slow a flow")
                : Optional.empty();
    }

    private static Optional<String> stormWithoutPfc(Lab lab) {
        Topology topology = lab.topology();
        return lab.events().stream()
                .filter(event -> event.kind() == Event.Kind.BEGIN_PAUSE_STORM)
                .map(Event::target)
                .distinct()
                .flatMap(target -> topology.groups().getOrDefault(target, List.of(target)).stream())
                .map(topology::nic)
                .filter(nic -> IntStream.range(0, SwitchOptions.PRIORITIES)
                        .noneMatch(Objects.requireNonNull(topology.switches().get(nic.switchName()))::isLossless))
                .findFirst()
                .map(nic -> nic.switchName() + " has no 'pfc', so it will ignore the pause storm of " + nic.name());
    }

    private static boolean hasControl(Lab lab, String nic) {
        return lab.device(nic).options().congestionControl().isPresent();
    }
}
