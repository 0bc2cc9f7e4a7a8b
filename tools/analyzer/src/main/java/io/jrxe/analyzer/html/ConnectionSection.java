package io.jrxe.analyzer.html;

import io.jrxe.analyzer.decode.Event;
import io.jrxe.analyzer.decode.EventText;
import io.jrxe.analyzer.decode.Packet;
import io.jrxe.analyzer.finding.Loss;
import io.jrxe.analyzer.summary.ConnectionSummary;
import io.jrxe.analyzer.summary.DirectionSummary;
import io.jrxe.analyzer.transport.state.SerialDistance;
import io.jrxe.text.Words;
import io.jrxe.text.html.Html;
import io.jrxe.text.html.HtmlLadder;
import io.jrxe.text.html.TimeChart;
import io.jrxe.text.html.TimeChart.Shape;
import io.jrxe.text.html.TimeChart.Unit;
import io.jrxe.wire.Operation;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import io.jrxe.wire.ladder.Row;
import io.jrxe.wire.ladder.Row.Style;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;

/** What a page shows of one connection: charts of all of it, and a ladder of the stretches that matter. */
final class ConnectionSection {
    /** Packets shown before and after each piece of evidence. */
    static final int CONTEXT = 6;

    private static final long SILENCE_NANOS = 20_000_000;

    /** Keeps an unwrapped PSN positive, even if later ones lie before the first. */
    private static final long ORIGIN = 1L << 40;

    private record Seen(Packet packet, int side, boolean resend) {}

    /** The requests of one side, and the responses to them. */
    private static final class Curves {
        final Map<Style, Series> psns = new EnumMap<>(Style.class);
        final Series outstanding = new Series();
        long sequence = -1;

        TimeChart psnChart(DirectionSummary direction) {
            TimeChart chart = new TimeChart("PSN of requests from " + direction.sender(), Unit.PSN);
            psns.forEach((style, series) -> {
                String name = style.name().toLowerCase(Locale.ROOT);
                chart.add(name, name, Shape.DOTS, series.times(), series.values());
            });
            return chart;
        }

        TimeChart depthChart(DirectionSummary direction) {
            long[] times = outstanding.times();
            TimeChart chart = new TimeChart("Outstanding READs and atomics of " + direction.sender(), Unit.COUNT)
                    .add("outstanding", "request", Shape.STEPS, times, outstanding.values());
            if (direction.negotiatedDepth() >= 0) {
                long[] limit = new long[times.length];
                Arrays.fill(limit, direction.negotiatedDepth());
                chart.add("negotiated", "limit", Shape.LIMIT, times, limit);
            }
            return chart;
        }
    }

    private final ConnectionSummary connection;
    private final Set<Long> evidence;
    private final List<Loss> losses;
    private final List<Row> rows = new ArrayList<>();
    private final Deque<Seen> recent = new ArrayDeque<>();
    private final List<Curves> curves = List.of(new Curves(), new Curves());
    private final Set<String> drawn;
    private int toShow;
    private long skipped;
    private long previousNanos;

    /**
     * Starts a story.
     *
     * @param opening how many packets to show from the start
     * @param drawn collects the ids of the arrows
     */
    ConnectionSection(
            ConnectionSummary connection, Set<Long> evidence, List<Loss> losses, int opening, Set<String> drawn) {
        this.connection = connection;
        this.evidence = evidence;
        this.losses = losses;
        this.toShow = opening;
        this.drawn = drawn;
    }

    /** Frames of the other end's capture are negative. */
    static String arrowId(long frame) {
        return frame < 0 ? "o" + -frame : "f" + frame;
    }

    static String margin(Event event) {
        return (event.frame() < 0 ? "other #" : "#") + Math.abs(event.frame()) + "  "
                + Words.seconds(event.nanos()).replaceFirst("...$", "");
    }

    void accept(Packet packet, int side, boolean resend, int outstanding) {
        Seen seen = new Seen(packet, side, resend);
        plot(seen, outstanding);
        if (evidence.contains(packet.frame())) {
            noteSkipped();
            recent.forEach(this::draw);
            recent.clear();
            toShow = Math.max(toShow, CONTEXT + 1);
        }
        if (toShow > 0) {
            toShow--;
            draw(seen);
        } else {
            recent.add(seen);
            if (recent.size() > CONTEXT) {
                previousNanos = recent.removeFirst().packet.nanos();
                skipped++;
            }
        }
    }

    private void noteSkipped() {
        if (skipped > 0) {
            rows.add(new Row.Remark(Words.count(skipped, "packet") + " not shown"));
        }
        skipped = 0;
    }

    private void plot(Seen seen, int outstanding) {
        Packet packet = seen.packet;
        Style style = styleOf(seen);
        if (style != Style.CONTROL) {
            Curves side = curves.get(packet.isResponse() ? 1 - seen.side : seen.side);
            side.sequence = side.sequence < 0
                    ? ORIGIN + packet.psn()
                    : side.sequence + SerialDistance.between(Psn.of(side.sequence), packet.psn());
            side.psns.computeIfAbsent(style, unused -> new Series()).add(packet.nanos(), side.sequence - ORIGIN);
            side.outstanding.add(packet.nanos(), outstanding);
        }
    }

    private static Style styleOf(Seen seen) {
        Packet packet = seen.packet;
        if (packet.isManagement() || packet.opcode() == null || packet.is(Operation.CONGESTION_NOTIFICATION)) {
            return Style.CONTROL;
        }
        if (Syndrome.kind(packet.syndrome()) != Syndrome.Kind.ACK) {
            return Style.NAK;
        }
        if (seen.resend) {
            return Style.RESEND;
        }
        return packet.isResponse() ? Style.RESPONSE : Style.REQUEST;
    }

    private void draw(Seen seen) {
        Packet packet = seen.packet;
        boolean lost = packet.isLost();
        for (Iterator<Loss> each = losses.iterator(); each.hasNext(); ) {
            Loss loss = each.next();
            if (loss.frame() == packet.frame() && (!loss.seen() || loss.psn() == packet.psn())) {
                each.remove();
                lost |= loss.seen();
                if (!loss.seen()) {
                    int from = loss.response() == packet.isResponse() ? seen.side : 1 - seen.side;
                    String label = (loss.response() ? "response" : "request") + " psn=" + loss.psn();
                    rows.add(new Row.Arrow(
                            "m" + arrowId(packet.frame()) + "-" + rows.size(),
                            from,
                            1 - from,
                            label,
                            "",
                            "lost (inferred)",
                            Style.INFERRED,
                            true,
                            Map.of("psn", Integer.toString(loss.psn()))));
                }
            }
        }
        if (!rows.isEmpty() && packet.nanos() - previousNanos >= SILENCE_NANOS) {
            rows.add(new Row.Remark(Words.time(packet.nanos() - previousNanos) + " of silence"));
        }
        previousNanos = packet.nanos();
        String id = arrowId(packet.frame());
        rows.add(new Row.Arrow(
                drawn.add(id) ? id : id + "-" + packet.segment(),
                seen.side,
                1 - seen.side,
                EventText.brief(packet) + (packet.rpcRole() == null ? "" : ": " + packet.rpcRole()),
                margin(packet),
                note(seen, lost),
                styleOf(seen),
                lost,
                FieldSheet.of(packet)));
    }

    private static String note(Seen seen, boolean lost) {
        StringJoiner note = new StringJoiner(", ");
        Map<String, Boolean> marks = new TreeMap<>(Map.of(
                "resend",
                seen.resend,
                "lost",
                lost,
                "bad ICRC",
                seen.packet.verdict().isBad(),
                "ECN mark",
                seen.packet.congestionMarked()));
        marks.forEach((mark, applies) -> {
            if (applies) {
                note.add(mark);
            }
        });
        return note.toString();
    }

    Html render() {
        skipped += recent.size();
        noteSkipped();
        Html html = new Html().add("<div class=\"charts\">");
        for (int side = 0; side < 2; side++) {
            DirectionSummary direction = connection.directions().get(side);
            if (!curves.get(side).psns.isEmpty()) {
                html.add(curves.get(side).psnChart(direction).render());
            }
            if (direction.work().peakOutstanding() > 0) {
                html.add(curves.get(side).depthChart(direction).render());
            }
        }
        return html.add("</div><p class=\"quiet\">Drag across a chart to zoom in, and double-click to zoom out.</p>")
                .add(HtmlLadder.legend(List.of(Style.values())))
                .add(HtmlLadder.render(
                        List.of(
                                connection.forward().sender(),
                                connection.backward().sender()),
                        rows));
    }
}
