package io.jrxe.cli.ctl;

import io.jrxe.cli.support.CommandException;
import io.jrxe.uverbs.cm.CmEventType;
import io.jrxe.uverbs.control.ControlServer.Request;
import io.jrxe.uverbs.control.Controls;
import io.jrxe.uverbs.control.Selection;
import io.jrxe.uverbs.verbs.AsyncEventType;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "event",
        header = "Deliver an asynchronous event or a CM event, and change nothing else.",
        description = "Each selected object of the event's kind gets one. It fails if there is no such object.",
        footerHeading = "%nExamples:%n",
        footer = {"  jrxe ctl event SRQ_LIMIT_REACHED --process server", "  jrxe ctl event ADDR_CHANGE h2 --port 7174"})
final class EventCommand extends ControlCommand {
    @Parameters(
            index = "0",
            paramLabel = "TYPE",
            description = "A name of ibv_event_type or rdma_cm_event_type, with or without its prefix.")
    String type = "";

    @Parameters(index = "1", paramLabel = "PLACE", arity = "0..1", description = SelectionFlags.PLACE_HELP)
    @Nullable
    String place;

    @Mixin
    final SelectionFlags only = new SelectionFlags();

    @Mixin
    final QpFlag qp = new QpFlag();

    @Option(names = "--port", paramLabel = "PORT", description = "Only the CM ids that have this port at either end.")
    @Nullable
    Integer port;

    @Option(
            names = "--status",
            paramLabel = "N",
            description = "A CM event's status (default: -110 for an error, 28 for REJECTED, and else 0).")
    @Nullable
    Integer status;

    @Override
    void run(Controls run, Request from) {
        String name = type.strip().toUpperCase(Locale.ROOT).replace('-', '_').replaceFirst("^(IBV|RDMA_CM)_EVENT_", "");
        Selection selection = only.at(run, place);
        Optional<AsyncEventType> asynchronous = named(AsyncEventType.values(), name);
        if (asynchronous.isPresent()) {
            raise(run, selection, asynchronous.get());
        } else {
            raise(run, selection, named(CmEventType.values(), name).orElseThrow(this::unknownType));
        }
    }

    private void raise(Controls run, Selection selection, AsyncEventType event) {
        if (port != null || status != null) {
            throw CommandException.usage("--port and --status are for CM events, and " + event + " is none");
        }
        if (qp.number != null && event.subject != AsyncEventType.Subject.QP) {
            throw CommandException.usage(event + " is not about a QP, so --qp does not apply");
        }
        String subject = switch (event.subject) {
            case QP -> qp.describe();
            case CQ, SRQ -> event.subject.name();
            case PORT, DEVICE -> "open device";
        };
        deliver(
                run,
                subject + selection.describe(),
                () -> run.contexts(selection)
                        .mapToInt(context -> context.raise(event, qp))
                        .sum());
    }

    private void raise(Controls run, Selection selection, CmEventType event) {
        if (event.bringsAnObject()) {
            throw CommandException.usage(event + " brings a new connection or group, so only a real "
                    + (event == CmEventType.CONNECT_REQUEST ? "rdma_connect" : "rdma_join_multicast")
                    + " can cause it");
        }
        deliver(
                run,
                "CM id" + selection.describe() + " that fits",
                () -> run.cmIds(selection)
                        .filter(id -> port == null || id.hasPort(port))
                        .filter(id -> qp.test(id.qpNumber().orElse(-1)))
                        .mapToInt(id -> id.raise(event, status != null ? status : event.usualStatus()))
                        .sum());
    }

    private static void deliver(Controls run, String subject, LongSupplier delivery) {
        run.change(() -> {
            if (delivery.getAsLong() == 0) {
                throw CommandException.failure("there is no " + subject + " to take the event");
            }
        });
    }

    private CommandException unknownType() {
        return CommandException.usage("'" + type + "' is no event; the asynchronous ones are "
                + Arrays.toString(AsyncEventType.values()) + ", and those of the CM "
                + Stream.of(CmEventType.values())
                        .filter(event -> !event.bringsAnObject())
                        .toList());
    }

    private static <E extends Enum<E>> Optional<E> named(E[] values, String name) {
        return Stream.of(values).filter(value -> value.name().equals(name)).findFirst();
    }
}
