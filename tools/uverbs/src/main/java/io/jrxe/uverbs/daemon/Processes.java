package io.jrxe.uverbs.daemon;

import io.jrxe.uverbs.client.Client;
import io.jrxe.uverbs.cm.IdTable;
import io.jrxe.uverbs.device.NativeDevice;
import io.jrxe.uverbs.verbs.ContextControl;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A daemon's connected processes, for whoever controls the run. All else must be used inside {@link #exclusively}. */
public final class Processes {
    /** One that is connected. */
    public record Connected(long ticket, Client client, IdTable ids) {}

    private final Daemon daemon;

    public Processes(Daemon daemon) {
        this.daemon = daemon;
    }

    /** Runs a step between two calls, on the daemon's thread and under the fabric's lock. Throws what the step throws. */
    public <T> T exclusively(Supplier<T> step) {
        return daemon.betweenCalls(step);
    }

    /** Oldest first. */
    public List<Connected> all() {
        return daemon.calls.callers().stream()
                .sorted(Comparator.comparingLong(Calls.Caller::ticket))
                .map(caller -> new Connected(caller.ticket(), caller.client(), caller.ids()))
                .toList();
    }

    public List<ContextControl> contextsOn(NativeDevice device) {
        return ContextControl.allOf(daemon.calls.routerOf(device));
    }

    public Optional<Client> ownerOf(NativeDevice device, int qpNumber) {
        return daemon.calls.routerOf(device).ownerOf(qpNumber);
    }

    /** The one whose call is being served. */
    public Optional<Client> caller() {
        return Optional.ofNullable(daemon.calls.serving);
    }

    /** Frees its objects, as if it had exited. */
    public void release(Connected process) {
        daemon.calls.close(new Calls.Caller(process.ticket, process.client, process.ids));
    }

    /** Shows the ports' states and GIDs. Whoever reads a counter has that refreshed. */
    public void refreshSysfs() {
        daemon.refreshSysfsNow(/* withCounters= */ false);
    }
}
