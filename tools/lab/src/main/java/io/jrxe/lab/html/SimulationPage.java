package io.jrxe.lab.html;

import io.jrxe.engine.topology.Topology;
import io.jrxe.lab.simulation.History;
import io.jrxe.lab.simulation.Report;
import io.jrxe.lab.simulation.Results;
import io.jrxe.text.Words;
import io.jrxe.text.html.Html;
import io.jrxe.text.html.Page;
import io.jrxe.text.html.TimeChart;
import io.jrxe.text.html.TimeChart.Shape;
import io.jrxe.text.html.TimeChart.Unit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The page of one simulation. */
public final class SimulationPage {
    /** More lines than these could not be told apart, even one at a time. */
    private static final int MOST_LINES = 128;

    private static final int TALL = 230;
    private static final int LOW = 140;

    /** A flow or a port, with a value for each interval. */
    @SuppressWarnings("ArrayRecordComponent") // it is never compared
    private record Line(String name, long[] values) {
        long peak() {
            return LongStream.of(values).max().orElse(0);
        }
    }

    private final Results results;
    private final History history;
    private final Html body = new Html();

    private SimulationPage(Results results, History history) {
        this.results = results;
        this.history = history;
    }

    public static String render(String title, Topology topology, Results results, History history) throws IOException {
        SimulationPage page = new SimulationPage(results, history);
        List<String> report = Report.text(results);
        Html body = page.body.add("<main><h1>{}</h1><p>{}</p>", title, report.get(0));
        if (results.hasFailure()) {
            body.add(
                    "<p class=\"caution\">A flow failed or PFC deadlocked. <a href=\"#figures\">The figures</a> say how.</p>");
        }
        body.add(new TopologyDrawing(topology).draw(results.ports()));
        body.add(
                "<p class=\"quiet\">Click a port to pick out its lines. Drag across a chart to zoom in, and double-click");
        body.add(
                " to zoom out.{}</p>",
                results.from().isZero() ? "" : " The figures and the ports' colours leave out the shaded time.");
        page.addRates();
        page.addPorts();
        body.add("<h2 id=\"figures\">Figures</h2><pre>");
        report.stream().skip(2).forEach(line -> body.add("{}\n", line));
        return Page.renderWithCharts(title, body.add("</pre></main>"), SimulationPage.class, "simulation");
    }

    private void addRates() {
        List<Integer> flows = IntStream.range(0, results.flows().size()).boxed().toList();
        long[] total = new long[history.intervals()];
        for (int flow : flows) {
            long[] rates = history.bitsPerSecond(flow);
            Arrays.setAll(total, i -> total[i] + rates[i]);
        }
        String title = "Payload rate of each flow";
        List<Integer> shown = flows;
        if (flows.size() > MOST_LINES) {
            List<Integer> slowestFirst = flows.stream()
                    .sorted(Comparator.comparingDouble(
                            flow -> results.flows().get(flow).gbitPerSecond()))
                    .toList();
            shown = new ArrayList<>(slowestFirst.subList(0, MOST_LINES / 2));
            shown.addAll(slowestFirst.subList(flows.size() - MOST_LINES / 2, flows.size()));
            title = "Payload rate of the " + MOST_LINES / 2 + " slowest and fastest of " + flows.size() + " flows";
        }
        addChart(
                title,
                Unit.BITS_PER_SECOND,
                TALL,
                shown.stream().map(this::lineOf).toList());
        if (flows.size() > 1) {
            addChart("Payload rate in all", Unit.BITS_PER_SECOND, LOW, List.of(new Line("all flows", total)));
        }
    }

    private Line lineOf(int index) {
        Results.FlowResult flow = results.flows().get(index);
        return new Line(flow.from() + " to " + flow.to(), history.bitsPerSecond(index));
    }

    private void addPorts() {
        List<Line> queues = portsAbove(TopologyDrawing.NOTABLE_QUEUE_BYTES, history::queueBytes);
        if (queues.isEmpty()) {
            body.add(
                    "<p>No port was seen with a queue of more than {} KB.</p>",
                    TopologyDrawing.NOTABLE_QUEUE_BYTES / 1000);
        }
        addChart("Queue at each port", Unit.BYTES, TALL, queues);
        addChart(
                "Share of the time that each port was paused",
                Unit.PERCENT,
                LOW,
                portsAbove(0, history::percentPaused));
        addChart(
                "Drops at each port, in each " + Words.time(history.startNanos(1)),
                Unit.COUNT,
                LOW,
                portsAbove(0, history::drops));
    }

    /** The ports whose value was ever above a floor, the highest first. */
    private List<Line> portsAbove(long floor, IntFunction<long[]> values) {
        return IntStream.range(0, results.ports().size())
                .mapToObj(port -> new Line(results.ports().get(port).name(), values.apply(port)))
                .filter(line -> line.peak() > floor)
                .sorted(Comparator.comparingLong(Line::peak).reversed())
                .toList();
    }

    private void addChart(String title, Unit unit, int height, List<Line> lines) {
        if (lines.isEmpty()) {
            return;
        }
        String cut = lines.size() > MOST_LINES ? " (the highest " + MOST_LINES + " of " + lines.size() + ")" : "";
        TimeChart chart = new TimeChart(title + cut, unit)
                .height(height)
                .shadeUntil(results.from().toNanos());
        long[] nanos = IntStream.rangeClosed(0, history.intervals())
                .mapToLong(history::startNanos)
                .toArray();
        for (Line line : lines.subList(0, Math.min(MOST_LINES, lines.size()))) {
            // The last step needs a point at its end too.
            long[] values = Arrays.copyOf(line.values, nanos.length);
            values[nanos.length - 1] = values[nanos.length - 2];
            chart.add(line.name, line.name, Shape.STEPS, nanos, values);
        }
        body.add(chart.render());
    }
}
