package io.jrxe.lab.file;

import io.jrxe.engine.plan.NetworkPlan;
import io.jrxe.lab.Lab;
import java.io.IOException;
import java.io.InputStream;

/** Reads lab files for the JUnit extension. A test makes its own traffic, so the flows are left out. */
public final class PlanReader implements NetworkPlan.Reader {
    @Override
    public NetworkPlan read(String source, InputStream labFile) throws IOException {
        Lab lab = LabFile.read(source, labFile);
        return new NetworkPlan(
                lab.topology(),
                nic -> lab.device(nic).options(),
                nic -> lab.device(nic).faults(),
                network -> lab.events().forEach(event -> event.applyTo(network, event.at())));
    }
}
