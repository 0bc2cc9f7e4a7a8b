package io.jrxe.cli.ctl;

import io.jrxe.cli.support.CommandException;
import io.jrxe.uverbs.control.ControlServer.Request;
import io.jrxe.uverbs.control.Controls;
import io.jrxe.uverbs.device.NativeDevice;
import io.jrxe.verbs.Gid;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "address", header = "Print a device's IP address, which is its GID 1.")
final class AddressCommand extends ControlCommand {
    @Parameters(
            paramLabel = "PLACE",
            arity = "0..1",
            description = "The device, or a host for its first (default: the host of the caller).")
    @Nullable
    String place;

    @Override
    void run(Controls run, Request from) {
        NativeDevice device = place == null ? run.hostOf(from).firstDevice() : run.cluster.device(place);
        Gid address = run.read(() -> device.gidsByIndex().at(1))
                .orElseThrow(() -> CommandException.failure("GID 1 of " + device.label + " has been removed"));
        out().println(NativeDevice.asIpAddress(address));
    }
}
