package io.jrxe.cli.ctl;

import io.jrxe.cli.support.CommandException;
import io.jrxe.cli.support.Syntax;
import io.jrxe.text.Words;
import io.jrxe.uverbs.control.ControlServer.Request;
import io.jrxe.uverbs.control.Controls;
import io.jrxe.uverbs.control.Selection;
import io.jrxe.uverbs.control.TcpListeners;
import io.jrxe.verbs.Counter;
import io.jrxe.verbs.QpState;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "wait",
        header = "Wait for a listener, a QP state, a packet count or a rule, so that a test needs no sleep.",
        subcommands = {
            WaitCommands.Listener.class,
            WaitCommands.Qp.class,
            WaitCommands.Packets.class,
            WaitCommands.Fault.class
        })
final class WaitCommands extends ControlCommand.Group {
    /** Waits until something has been counted often enough. */
    abstract static class Wait extends ControlCommand {
        private static final long NANOS_BETWEEN_LOOKS = 2_000_000;

        /** Among many objects a look takes long, and the device must keep most of its time. */
        private static final int PAUSE_PER_LOOK = 4;

        private static final long LONGEST_PAUSE_NANOS = 40_000_000;

        @Option(
                names = "--timeout",
                paramLabel = "TIME",
                order = 100,
                description = "Give up after this long, with exit status 1 (default: 30s).")
        Duration timeout = Duration.ofSeconds(30);

        @Override
        final Duration patience() {
            return timeout;
        }

        /** {@code what} is the plural of what is counted. */
        final void await(Request from, long wanted, String what, LongSupplier count) {
            long started = System.nanoTime();
            while (true) {
                long before = System.nanoTime();
                long found = count.getAsLong();
                long now = System.nanoTime();
                if (found >= wanted) {
                    return;
                }
                long left = timeout.toNanos() - (now - started);
                if (left <= 0 || from.abandoned().getAsBoolean()) {
                    throw CommandException.failure("gave up after " + Words.time(timeout.toNanos()) + ", with " + found
                            + " of " + wanted + " " + what);
                }
                LockSupport.parkNanos(Math.min(
                        left,
                        Math.max(NANOS_BETWEEN_LOOKS, Math.min(PAUSE_PER_LOOK * (now - before), LONGEST_PAUSE_NANOS))));
            }
        }
    }

    @Command(name = "listener", header = "Wait until a process listens on a port of the RDMA CM.")
    static final class Listener extends Wait {
        @Parameters(index = "0", paramLabel = "PORT", description = "The port's number.")
        int port;

        @Parameters(index = "1", paramLabel = "PLACE", arity = "0..1", description = SelectionFlags.PLACE_HELP)
        @Nullable
        String place;

        @Option(
                names = "--tcp",
                description = "A TCP port instead, as perftest and ibv_rc_pingpong use. No connection is made.")
        boolean tcp;

        @Override
        void run(Controls run, Request from) {
            Syntax.within("port", port, 1, 0xFFFF);
            Selection selection = Selection.of(run.cluster, Optional.ofNullable(place), Optional.empty());
            await(
                    from,
                    1,
                    "listeners on " + (tcp ? "TCP" : "CM") + " port " + port + selection.describe(),
                    tcp
                            ? () -> TcpListeners.count(run, selection, port)
                            : () -> run.read(() -> run.cmIds(selection)
                                    .filter(id -> id.listensOn(port))
                                    .count()));
        }
    }

    @Command(name = "qp", header = "Wait until a QP is in a state. One that only passes through it may be missed.")
    static final class Qp extends Wait {
        @Parameters(index = "0", paramLabel = "STATE", description = "RESET, INIT, RTR, RTS, SQD, SQE or ERR.")
        QpState state = QpState.RTS;

        @Parameters(index = "1", paramLabel = "PLACE", arity = "0..1", description = SelectionFlags.PLACE_HELP)
        @Nullable
        String place;

        @Mixin
        final SelectionFlags only = new SelectionFlags();

        @Mixin
        final QpFlag qp = new QpFlag();

        @Option(names = "--count", paramLabel = "N", description = "Wait for so many at once (default: 1).")
        int count = 1;

        @Override
        void run(Controls run, Request from) {
            Selection selection = only.at(run, place);
            await(
                    from,
                    Syntax.within("--count", count, 1, Integer.MAX_VALUE),
                    "QPs" + (qp.number == null ? "" : " numbered " + qp.number) + selection.describe() + " in " + state,
                    () -> run.read(() -> run.contexts(selection)
                            .flatMap(context -> context.qpStates(qp))
                            .filter(state::equals)
                            .count()));
        }
    }

    @Command(name = "packets", header = "Wait until the devices have sent so many packets, since they were opened.")
    static final class Packets extends Wait {
        @Parameters(index = "0", paramLabel = "N", description = "The sum over the devices.")
        long count;

        @Parameters(index = "1", paramLabel = "PLACE", arity = "0..1", description = SelectionFlags.PLACE_HELP)
        @Nullable
        String place;

        @Option(names = "--received", description = "Count the packets that they have received instead.")
        boolean received;

        @Option(names = "--more", description = "Count from now.")
        boolean more;

        @Override
        void run(Controls run, Request from) {
            if (count < 1) {
                throw CommandException.usage("the number of packets must be at least 1");
            }
            Selection selection = Selection.of(run.cluster, Optional.ofNullable(place), Optional.empty());
            Counter counter = received ? Counter.RCVD_PKTS : Counter.SENT_PKTS;
            LongSupplier total = () -> run.read(() -> selection.devices().stream()
                    .mapToLong(device -> device.verbs.counter(counter))
                    .sum());
            long before = more ? total.getAsLong() : 0;
            await(
                    from,
                    count,
                    "packets " + (received ? "received" : "sent") + selection.describe(),
                    () -> total.getAsLong() - before);
        }
    }

    @Command(name = "fault", header = "Wait until a rule has acted.")
    static final class Fault extends Wait {
        @Parameters(paramLabel = "ID", description = "What fault add printed.")
        int id;

        @Option(names = "--count", paramLabel = "N", description = "Wait until it has acted so often (default: 1).")
        int count = 1;

        @Override
        void run(Controls run, Request from) {
            await(
                    from,
                    Syntax.within("--count", count, 1, Integer.MAX_VALUE),
                    "packets or calls that rule " + id + " acted on",
                    () -> run.read(() -> run.faults.row(id).fired()));
        }
    }
}
