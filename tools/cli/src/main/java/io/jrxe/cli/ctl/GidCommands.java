package io.jrxe.cli.ctl;

import io.jrxe.cli.support.CommandException;
import io.jrxe.engine.literal.Literals;
import io.jrxe.uverbs.control.ControlServer.Request;
import io.jrxe.uverbs.control.Controls;
import io.jrxe.uverbs.device.NativeDevice;
import io.jrxe.verbs.Gid;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "gid",
        header = "Change a device's GID table.",
        subcommands = {GidCommands.Put.class, GidCommands.Remove.class})
final class GidCommands extends ControlCommand.Group {
    private static final String INDEX_HELP = "The entry, from 0 to 15.";
    private static final String PLACE_HELP = "The device, if the run has several.";

    @Command(name = "set", header = "Put an address into an entry, with the event GID_CHANGE.")
    static final class Put extends ControlCommand {
        @Parameters(index = "0", paramLabel = "INDEX", description = INDEX_HELP)
        int index;

        @Parameters(index = "1", paramLabel = "ADDRESS", description = "An IPv4 or IPv6 address.")
        String address = "";

        @Parameters(index = "2", paramLabel = "PLACE", arity = "0..1", description = PLACE_HELP)
        @Nullable
        String place;

        @Override
        void run(Controls run, Request from) {
            NativeDevice device = oneDevice(run, place);
            try {
                Gid gid = Gid.of(Literals.address(address));
                run.change(() -> run.setGid(device, index, Optional.of(gid)));
            } catch (Literals.MalformedException e) {
                throw CommandException.usage("'" + address + "' " + e.getMessage());
            }
        }
    }

    @Command(
            name = "remove",
            header = "Empty an entry, with the event GID_CHANGE. Packets to its address are then lost.")
    static final class Remove extends ControlCommand {
        @Parameters(index = "0", paramLabel = "INDEX", description = INDEX_HELP)
        int index;

        @Parameters(index = "1", paramLabel = "PLACE", arity = "0..1", description = PLACE_HELP)
        @Nullable
        String place;

        @Override
        void run(Controls run, Request from) {
            NativeDevice device = oneDevice(run, place);
            run.change(() -> run.setGid(device, index, Optional.empty()));
        }
    }
}
