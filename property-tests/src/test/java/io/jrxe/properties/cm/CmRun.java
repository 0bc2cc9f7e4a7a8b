package io.jrxe.properties.cm;

import static io.jrxe.verbs.cm.CmEvent.Type.CONNECT_REQUEST;
import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.fault.InjectedFault;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.PortSpace;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Plays a world until it is at rest, judges it, closes everything and looks for leaks. */
final class CmRun {
    /** After this ticks grow, as an MRA makes its receiver wait for minutes. */
    private static final int EVEN_TICKS = 150;

    private static final Duration LONGEST_TICK = Duration.ofSeconds(30);
    private static final Duration LONGEST_RUN = Duration.ofDays(2);

    final CmWorld world;
    final Wiretap wire = new Wiretap();
    final Map<Integer, Application> connectors = new LinkedHashMap<>();
    final Map<Integer, Application> acceptors = new LinkedHashMap<>();

    /** What the world turned out to exercise. */
    final Set<String> seen = new HashSet<>();

    long faultsStruck;
    int messagesUntilRest;

    private final InProcessFabric fabric;
    private final List<Station> stations;
    private final Map<CmId, Application> applications = new LinkedHashMap<>();
    private final Set<Integer> requested = new HashSet<>();

    private CmRun(CmWorld world, InProcessFabric fabric) {
        this.world = world;
        this.fabric = fabric;
        this.stations =
                world.hosts().stream().map(host -> new Station(fabric, host)).toList();
    }

    static CmRun check(CmWorld world) {
        try (InProcessFabric fabric = InProcessFabric.virtualTime(world.seed())) {
            CmRun run = new CmRun(world, fabric);
            fabric.addListener(run.wire);
            List<InjectedFault> faults = world.faults().stream()
                    .map(fault -> fabric.inject(fault.rule()))
                    .toList();
            run.play();
            run.faultsStruck = faults.stream().mapToLong(InjectedFault::fired).sum();
            run.messagesUntilRest = run.wire.messages();
            new Judge(run).judge();
            run.closeAll();
            return run;
        }
    }

    private void play() {
        Duration step = CmWorld.TICK;
        for (int tick = 0; ; tick++) {
            for (Station station : stations) {
                station.act(tick);
            }
            startAttempts(tick);
            for (Station station : stations) {
                takeEvents(station, tick);
            }
            for (Application application : applications.values()) {
                application.act(tick);
            }
            if (isAtRest(tick)) {
                return;
            }
            if (fabric.now().compareTo(LONGEST_RUN) > 0) {
                throw new AssertionError("the world never comes to rest");
            }
            fabric.advance(step);
            if (tick > EVEN_TICKS && step.compareTo(LONGEST_TICK) < 0) {
                step = step.plus(step);
            }
        }
    }

    private boolean isAtRest(int tick) {
        return world.attempts().stream().allMatch(attempt -> attempt.startsAt() <= tick)
                && stations.stream().noneMatch(station -> station.hasPlansAfter(tick))
                && applications.values().stream().noneMatch(application -> application.hasPlansAfter(tick))
                && fabric.runUntilIdle(Duration.ZERO);
    }

    private void startAttempts(int tick) {
        for (int number = 0; number < world.attempts().size(); number++) {
            CmWorld.Attempt attempt = world.attempts().get(number);
            Station from = stations.get(attempt.from() % stations.size());
            if (attempt.startsAt() == tick && !from.removed) {
                Application connector =
                        new Application(from, from.channel.createId(PortSpace.TCP), attempt, attempt.connector(), tick);
                connector.connect(stations.get(attempt.to() % stations.size()).address(), number);
                connectors.put(number, connector);
                applications.put(connector.id, connector);
            }
        }
    }

    private void takeEvents(Station station, int tick) {
        while (true) {
            CmEvent event = station.channel.getEvent(Duration.ZERO).orElse(null);
            if (event == null) {
                return;
            }
            seen.add(event.type().name());
            if (event.type() == CONNECT_REQUEST) {
                takeRequest(station, event, tick);
            }
            Application application = applications.get(event.id());
            if (application != null) {
                application.hear(event, tick);
            }
        }
    }

    private void takeRequest(Station station, CmEvent request, int tick) {
        int number = request.privateData()[0];
        assertThat(requested.add(number))
                .as("attempt %d makes only one request", number)
                .isTrue();
        if (station.removed) {
            request.id().close();
        } else {
            CmWorld.Attempt attempt = world.attempts().get(number);
            Application acceptor = new Application(station, request.id(), attempt, attempt.acceptor(), tick);
            acceptors.put(number, acceptor);
            applications.put(acceptor.id, acceptor);
        }
    }

    private void closeAll() {
        List<Integer> ports = applications.keySet().stream()
                .map(id -> id.localAddress().getPort())
                .toList();
        applications.values().forEach(Application::close);
        stations.forEach(station -> station.listener.close());
        assertThat(fabric.runUntilIdle(Duration.ofSeconds(1)))
                .as("no timer is left")
                .isTrue();
        stations.forEach(station -> station.assertNothingLeaked(ports));
    }
}
