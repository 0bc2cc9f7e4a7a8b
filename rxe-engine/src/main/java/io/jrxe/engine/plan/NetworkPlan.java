package io.jrxe.engine.plan;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.topology.SwitchedNetwork;
import io.jrxe.engine.topology.Topology;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A topology, the options and fault rules of each NIC by its name, and what is to happen to the network.
 *
 * @param events schedules them, counting from now
 */
public record NetworkPlan(
        Topology topology,
        Function<String, DeviceOptions> options,
        Function<String, List<FaultRule>> faults,
        Consumer<SwitchedNetwork> events) {
    /** A service, which rxe-lab provides. */
    public interface Reader {
        /** The source is what error messages call the file. */
        NetworkPlan read(String source, InputStream labFile) throws IOException;
    }
}
