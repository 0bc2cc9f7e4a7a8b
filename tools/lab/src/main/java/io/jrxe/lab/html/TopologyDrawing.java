package io.jrxe.lab.html;

import io.jrxe.engine.topology.PortCounters;
import io.jrxe.engine.topology.Topology;
import io.jrxe.text.Words;
import io.jrxe.text.html.Html;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A topology in rows: the hosts at the bottom, and each switch as high as it is far from them. Each half of a cable stands for
 * the port at that end, and is coloured by what happened there.
 */
final class TopologyDrawing {
    private static final int NARROWEST = 340;
    private static final int WIDEST = 960;
    private static final int ROW_HEIGHT = 80;
    private static final int TOP = 50;
    private static final int LETTER_WIDTH = 7;
    private static final int LETTER_HEIGHT = 13;

    /** A port with less had only a packet or two to wait for. */
    static final int NOTABLE_QUEUE_BYTES = 10_000;

    private record Point(double x, double y) {
        Point halfwayTo(Point other) {
            return new Point((x + other.x) / 2, (y + other.y) / 2);
        }

        @Override
        public String toString() {
            return String.format(Locale.ROOT, "%.1f %.1f", x, y);
        }
    }

    private final List<List<String>> rows;
    private final int width;

    /** Of hosts, their NICs, and switches. */
    private final Map<String, Point> places = new HashMap<>();

    TopologyDrawing(Topology topology) {
        rows = rowsOf(topology);
        width = Math.min(
                WIDEST, rows.stream().mapToInt(TopologyDrawing::widthWithNames).reduce(NARROWEST, Math::max));
        for (int level = 0; level < rows.size(); level++) {
            List<String> row = rows.get(level);
            for (int i = 0; i < row.size(); i++) {
                places.put(row.get(i), new Point((i + 0.5) * width / row.size(), yOf(level)));
            }
        }
        topology.nics().forEach(nic -> places.put(nic.name(), placeOf(nic.host())));
    }

    Html draw(List<PortCounters> ports) {
        int height = yOf(0) + (namesFit(rows.get(0)) ? 30 : 80);
        Html svg = new Html()
                .add(
                        "<div class=\"topology\" style=\"--width: {}px\"><svg viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"Topology\">",
                        width,
                        width,
                        height);
        ports.stream().sorted(Comparator.comparing(State::of)).forEach(port -> drawPort(svg, port));
        for (int level = 0; level < rows.size(); level++) {
            drawRow(svg, rows.get(level), level == 0);
        }
        svg.add("</svg></div><p class=\"keys\">Each half of a cable is the port at that end:");
        for (State state : State.values()) {
            svg.add(" <span class=\"{}\">{}</span>", state.style(), state.meaning);
        }
        return svg.add("</p>");
    }

    /** The worst comes last, and so is drawn on top. */
    private enum State {
        IDLE("sent nothing"),
        BUSY("sent freely"),
        QUEUED("had a queue"),
        PAUSED("was paused"),
        DROPPED("dropped packets");

        final String meaning;

        State(String meaning) {
            this.meaning = meaning;
        }

        static State of(PortCounters port) {
            if (port.drops() > 0) {
                return DROPPED;
            }
            if (port.pausedNanos() > 0) {
                return PAUSED;
            }
            return port.maxQueueBytes() > NOTABLE_QUEUE_BYTES ? QUEUED : port.frames() > 0 ? BUSY : IDLE;
        }

        String style() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Cables within a row, and second cables between two switches, are bent so that they hide nothing. */
    private void drawPort(Html svg, PortCounters port) {
        String[] parts = port.name().split("[:.]", -1); // owner, neighbour, and the number of a parallel link
        Point from = placeOf(parts[0]);
        Point to = placeOf(parts[1]);
        int parallel = parts.length > 2 ? Math.min(Integer.parseInt(parts[2]) - 1, 4) : 0;
        Point middle = from.halfwayTo(to);
        Point bend = from.y == to.y
                ? new Point(middle.x, middle.y - 30 - Math.abs(from.x - to.x) / 25 - 10 * parallel)
                : new Point(middle.x + 24 * parallel, middle.y);
        svg.add(
                        "<path class=\"port {}\" data-key=\"{}\" d=\"M{}Q{} {}\">",
                        State.of(port).style(),
                        port.name(),
                        from,
                        from.halfwayTo(bend),
                        middle.halfwayTo(bend))
                .add(
                        "<title>{}: {}, longest queue {} KB, {}, {}, paused for {}</title></path>",
                        port.name(),
                        Words.count(port.frames(), "frame"),
                        Math.round(port.maxQueueBytes() / 1000.0),
                        Words.count(port.drops(), "drop"),
                        Words.count(port.marks(), "mark"),
                        Words.time(port.pausedNanos()));
    }

    /** Names that do not fit side by side are turned if they are the hosts', and else left to the tooltips. */
    private void drawRow(Html svg, List<String> row, boolean hosts) {
        double room = (double) width / row.size();
        boolean named = namesFit(row);
        for (String name : row) {
            double boxWidth = named && !hosts ? LETTER_WIDTH * name.length() + 16 : Math.min(10, 0.8 * room);
            int height = hosts ? 10 : 22;
            svg.add("<g class=\"node\" transform=\"translate({})\"><title>{}</title>", placeOf(name), name)
                    .add(
                            "<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" rx=\"3\"/>",
                            (float) (-boxWidth / 2),
                            -height / 2,
                            (float) boxWidth,
                            height);
            if (named) {
                svg.add("<text y=\"{}\" text-anchor=\"middle\">{}</text>", hosts ? 21 : 4, name);
            } else if (hosts && room >= LETTER_HEIGHT) {
                svg.add("<text transform=\"rotate(90)\" x=\"10\" y=\"4\">{}</text>", name);
            }
            svg.add("</g>");
        }
    }

    private boolean namesFit(List<String> row) {
        return widthWithNames(row) <= width;
    }

    private static int widthWithNames(List<String> row) {
        return row.size()
                * (LETTER_WIDTH * row.stream().mapToInt(String::length).max().orElse(0) + 18);
    }

    private int yOf(int level) {
        return TOP + ROW_HEIGHT * (rows.size() - 1 - level);
    }

    private Point placeOf(String name) {
        return Objects.requireNonNull(places.get(name), name);
    }

    /** A breadth-first search from the hosts, which also puts neighbours near each other. */
    private static List<List<String>> rowsOf(Topology topology) {
        Map<String, List<String>> neighbours = new HashMap<>();
        for (Topology.Link link : topology.links()) {
            neighbours.computeIfAbsent(link.first(), name -> new ArrayList<>()).add(link.second());
            neighbours.computeIfAbsent(link.second(), name -> new ArrayList<>()).add(link.first());
        }
        for (Topology.Nic nic : topology.nics()) {
            neighbours.computeIfAbsent(nic.host(), name -> new ArrayList<>()).add(nic.switchName());
        }
        Map<String, Integer> switchOrder = new HashMap<>();
        topology.switches().keySet().forEach(name -> switchOrder.put(name, switchOrder.size()));
        List<String> row = topology.hosts().stream()
                .sorted(Comparator.comparing(
                        host -> switchOrder.getOrDefault(topology.nic(host).switchName(), 0)))
                .toList();

        List<List<String>> rows = new ArrayList<>();
        Set<String> placed = new HashSet<>();
        while (!row.isEmpty()) {
            rows.add(row);
            Stream<String> above = row.stream().flatMap(name -> neighbours.getOrDefault(name, List.of()).stream());
            row = above.filter(placed::add).toList();
        }
        List<String> unreachable =
                topology.switches().keySet().stream().filter(placed::add).toList();
        if (!unreachable.isEmpty()) {
            rows.add(unreachable);
        }
        return rows;
    }
}
