package io.jrxe.uverbs.control;

import io.jrxe.uverbs.device.Cluster;
import io.jrxe.uverbs.device.NativeDevice;
import java.util.List;

/** Links and switches, in a lab or without one. Callers hold the fabric's lock. */
public final class Cables {
    private final Cluster cluster;

    // Without a lab, the one device's link needs both.
    private boolean plugged = true;
    private boolean interfaceUp = true;

    Cables(Cluster cluster) {
        this.cluster = cluster;
    }

    public void setLink(NativeDevice device, boolean up) {
        if (cluster.isLab()) {
            setWorking(device.label, up);
        } else {
            plugged = up;
            applyCarrier();
        }
    }

    /** Throws {@link IllegalArgumentException} if there is no such switch. */
    public void setSwitch(String name, boolean working) {
        List<String> names = cluster.network()
                .map(network -> List.copyOf(network.topology().switches().keySet()))
                .orElseThrow(() -> new IllegalArgumentException("only a run with --lab or --hosts has switches"));
        if (!names.contains(name)) {
            throw new IllegalArgumentException(
                    "there is no switch '" + name + "'; this run has " + String.join(", ", names));
        }
        setWorking(name, working);
    }

    /** The cable at a switch's port, such as "s1:s2". */
    public void setLink(String port, boolean up) {
        if (!cluster.isLab()) {
            throw new IllegalArgumentException("only a run with --lab or --hosts has switch ports, such as " + port);
        }
        setWorking(port, up);
    }

    void setInterface(boolean up) {
        interfaceUp = up;
        applyCarrier();
    }

    private void applyCarrier() {
        cluster.provider().control().setCarrier(plugged && interfaceUp);
    }

    private void setWorking(String name, boolean working) {
        if (working) {
            cluster.network().orElseThrow().restore(name);
        } else {
            cluster.network().orElseThrow().fail(name);
        }
    }
}
