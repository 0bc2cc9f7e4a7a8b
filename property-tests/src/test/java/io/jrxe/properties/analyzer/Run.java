package io.jrxe.properties.analyzer;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.analyzer.Analysis;
import io.jrxe.analyzer.decode.Selection;
import io.jrxe.analyzer.input.Capture;
import io.jrxe.analyzer.summary.Report;
import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.trace.TraceEvent;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpChange;
import io.jrxe.verbs.QpInit;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.SharedReceiveQueue;
import io.jrxe.verbs.XrcDomain;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Header;
import io.jrxe.wire.PacketView;
import io.jrxe.wire.Psn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A workload played on the engine in virtual time, with a capture at each device. The two captures' clocks differ. */
final class Run {
    private static final int REGION_LENGTH = 32 * 1024;

    /** A packet at a device's port. */
    record Seen(long nanos, Datagram datagram, boolean sent) {
        PacketView view() {
            return datagram.view();
        }

        boolean isResponse() {
            return view().opcode().operation().isResponse();
        }

        int syndrome() {
            return view().has(Header.AETH) ? view().aeth().syndrome() : 0;
        }

        int psn() {
            return view().bth().psn();
        }
    }

    /** On RC the responders are the same QPs, and there are no SRQs. */
    private record End(
            RxeDevice device,
            MemoryRegion region,
            List<QueuePair> queuePairs,
            List<QueuePair> responders,
            List<SharedReceiveQueue> srqs) {}

    final List<List<Seen>> ports = List.of(new ArrayList<>(), new ArrayList<>());
    private final Workload workload;
    private final List<End> ends = new ArrayList<>();

    /** Each rule applies to the device of its list. */
    Run(Workload workload, List<String> firstRules, List<String> secondRules) {
        this.workload = workload;
        try (InProcessFabric fabric = InProcessFabric.virtualTime(workload.seed())) {
            ends.add(open(fabric, ports.get(0), firstRules));
            ends.add(open(fabric, ports.get(1), secondRules));
            connect();
            if (!workload.lateReceives()) {
                workload.steps().forEach(this::postReceive);
            }
            for (Workload.Step step : workload.steps()) {
                SendWr request =
                        workload.isXrc() ? request(step).toSrq(srqFor(step).srqNumber()) : request(step);
                ends.get(step.device()).queuePairs.get(step.queuePair()).postSend(request);
                fabric.advance(Duration.ofNanos(step.pauseNanos()));
            }
            for (Workload.Step step : workload.lateReceives() ? workload.steps() : List.<Workload.Step>of()) {
                fabric.advance(Duration.ofNanos(4 * step.pauseNanos()));
                postReceive(step);
            }
            assertThat(fabric.runUntilIdle(Duration.ofMinutes(10)))
                    .as("the run ends")
                    .isTrue();
        }
    }

    Run(Workload workload) {
        this(workload, List.of(), List.of());
    }

    private End open(InProcessFabric fabric, List<Seen> port, List<String> rules) {
        RxeDevice device = fabric.openDevice(
                DeviceOptions.defaults()
                        .profile(workload.profile())
                        .firstQpNumber(workload.seed() % 2 == 0 ? 17 : 17 + 100 * ends.size())
                        .onWarning(warning -> {}),
                LinkOptions.defaults().delay(Duration.ofNanos(workload.delayNanos())));
        device.addListener(event -> {
            if (event instanceof TraceEvent.PacketSent sent) {
                port.add(new Seen(sent.timeNanos(), sent.datagram(), true));
            } else if (event instanceof TraceEvent.PacketReceived received) {
                port.add(new Seen(received.timeNanos(), received.datagram(), false));
            }
        });
        rules.forEach(device::inject);
        ProtectionDomain pd = device.allocPd();
        CompletionQueue cq = device.createCq(256);
        List<QueuePair> queuePairs = Stream.generate(
                        () -> pd.createQp(QpInit.of(workload.isXrc() ? QpType.XRC_SEND : QpType.RC, cq, cq)
                                .maxSendWr(32)
                                .maxRecvWr(32)
                                .signalAll()))
                .limit(workload.queuePairs())
                .toList();
        MemoryRegion region = pd.regMr(ByteBuffer.allocate(REGION_LENGTH), Access.all());
        if (!workload.isXrc()) {
            return new End(device, region, queuePairs, queuePairs, List.of());
        }
        XrcDomain domain = device.openXrcd();
        return new End(
                device,
                region,
                queuePairs,
                Stream.generate(domain::createTarget)
                        .limit(workload.queuePairs())
                        .toList(),
                Stream.generate(() -> domain.createSrq(pd, cq, 32, 1)).limit(2).toList());
    }

    private void connect() {
        for (int i = 0; i < workload.queuePairs(); i++) {
            int psn = Psn.add(workload.firstPsn(), workload.seed() % 5 < 3 ? 0 : i * 100_000);
            QpChange settings = QpChange.settings()
                    .pathMtu(Mtu.of(workload.mtu()))
                    .maxRdAtomic(workload.depth())
                    .maxDestRdAtomic(workload.depth())
                    .timeout(workload.timeout())
                    .minRnrTimer(8 + Math.floorMod(workload.seed(), 9))
                    .sqPsn(psn)
                    .rqPsn(psn);
            for (int from = 0; from < (workload.isXrc() ? 2 : 1); from++) {
                QueuePair one = ends.get(from).queuePairs.get(i);
                QueuePair other = ends.get(1 - from).responders.get(i);
                one.connect(other.endpoint(), settings);
                other.connect(one.endpoint(), settings);
            }
        }
    }

    private void postReceive(Workload.Step step) {
        End receiver = ends.get(1 - step.device());
        if (step.takesReceive() && workload.isXrc()) {
            srqFor(step).postRecv(RecvWr.of(0, receiver.region.sge()));
        } else if (step.takesReceive()) {
            receiver.queuePairs.get(step.queuePair()).postRecv(RecvWr.of(0, receiver.region.sge()));
        }
    }

    private SharedReceiveQueue srqFor(Workload.Step step) {
        return ends.get(1 - step.device()).srqs.get(step.length() % 2);
    }

    private SendWr request(Workload.Step step) {
        MemoryRegion own = ends.get(step.device()).region;
        MemoryRegion theirs = ends.get(1 - step.device()).region;
        RemoteAddress remote = new RemoteAddress(theirs.address(), theirs.rkey() + (step.badKey() ? 1 : 0));
        Sge data = own.sge(0, step.length());
        return switch (step.opcode()) {
            case SEND -> SendWr.send(0, data);
            case SEND_WITH_IMMEDIATE -> SendWr.send(0, data).withImmediate(7);
            case RDMA_WRITE -> SendWr.write(0, remote, data);
            case RDMA_WRITE_WITH_IMMEDIATE -> SendWr.write(0, remote, data).withImmediate(7);
            case RDMA_READ -> SendWr.read(0, remote, data);
            case ATOMIC_FETCH_AND_ADD -> SendWr.fetchAdd(0, remote, 1, own.sge(0, 8));
            default -> SendWr.compareSwap(0, remote, 0, 1, own.sge(0, 8));
        };
    }

    List<Seen> sentBy(int device) {
        return ports.get(device).stream().filter(Seen::sent).toList();
    }

    Report analyzeAt(int device) {
        return analyze(device, false);
    }

    Report analyzeBothEndsFrom(int device) {
        return analyze(device, true);
    }

    private Report analyze(int device, boolean both) {
        try {
            return new Analysis(capture(device), both ? capture(1 - device) : null, Selection.ALL, false, tally -> {})
                    .run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Capture capture(int device) {
        return new PortCapture(ports.get(device), device * (1_000_000_000_000L + workload.seed() % 1_000_000_000_000L));
    }

    /** The port as a person would want to see it when a property fails. */
    String describe(int device) {
        return workload.profile() + ", timeout " + workload.timeout() + ", at device " + device + ":\n"
                + describe(ports.get(device));
    }

    static String describe(List<Seen> port) {
        StringBuilder text = new StringBuilder();
        int frame = 0;
        for (Seen seen : port.stream().limit(300).toList()) {
            text.append(++frame)
                    .append(' ')
                    .append(seen.nanos)
                    .append(seen.sent ? " out " : " in  ")
                    .append(seen.datagram)
                    .append('\n');
        }
        return text.toString();
    }
}
