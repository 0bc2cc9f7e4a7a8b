package io.jrxe.junit;

import io.jrxe.engine.DeviceOptions;
import io.jrxe.engine.InProcessFabric;
import io.jrxe.engine.LinkOptions;
import io.jrxe.engine.RxeDevice;
import io.jrxe.engine.Warning;
import io.jrxe.engine.fault.FaultRule;
import io.jrxe.engine.fault.InjectedFault;
import io.jrxe.engine.trace.TraceListener;
import io.jrxe.wire.Datagram;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.opentest4j.AssertionFailedError;

/**
 * One test's network and clock. The extension closes its devices and hosts; whatever the test makes from them, the test
 * must close.
 */
public final class TestFabric {
    /** How long assertions wait, in the fabric's time. Seven resends at {@code timeout} 18 fit in it. */
    static final Duration PATIENCE = Duration.ofSeconds(10);

    final TraceLog recorder = new TraceLog();
    final WarningLog log;

    private final TestSettings settings;
    private final InProcessFabric fabric;
    private final Map<String, RxeDevice> devices = new LinkedHashMap<>();
    private final List<Host> hosts = new ArrayList<>();
    private List<Host> pair = List.of();
    private volatile long forgottenPackets;

    TestFabric(TestSettings settings) {
        // Read before the fabric exists, so that a bad rule leaves no thread behind.
        List<FaultRule> rules = settings.faults().stream().map(FaultRule::parse).toList();
        for (FaultRule rule : rules) {
            if (!rule.actsOnPackets()) {
                throw new ExtensionConfigurationException(
                        "fault rule '" + rule + "' acts on one device, so pass it to that host's inject");
            }
        }
        this.settings = settings;
        this.log = new WarningLog(settings.allowed());
        this.fabric = settings.wallClock()
                ? InProcessFabric.wallClock(settings.seed())
                : InProcessFabric.virtualTime(settings.seed());
        fabric.addListener(recorder);
        rules.forEach(fabric::inject);
    }

    /** Behind every key, first PSN and choice of a fault rule. Seed the test's own data with it too. */
    public long seed() {
        return settings.seed();
    }

    /** A device with nothing on it, for code that makes its own objects. */
    public RxeDevice openDevice(String name) {
        return openDevice(options(name), LinkOptions.defaults());
    }

    /** The same with any options, except that payloads are checked and warnings go to the extension. */
    public synchronized RxeDevice openDevice(DeviceOptions options, LinkOptions link) {
        RxeDevice device = fabric.openDevice(options.checkPayloads().onWarning(log), link);
        if (devices.putIfAbsent(device.name(), device) != null) {
            device.close();
            throw new IllegalArgumentException("the fabric already has a device named " + device.name());
        }
        recorder.name(device);
        return device;
    }

    /** A host whose QP is still in RESET. */
    public Host newHost(String name) {
        return newHost(options(name), LinkOptions.defaults());
    }

    public synchronized Host newHost(DeviceOptions options, LinkOptions link) {
        Host host = new Host(this, openDevice(options, link));
        hosts.add(host);
        return host;
    }

    /** Starts a packet rule on every device, present and future. */
    public InjectedFault inject(FaultRule rule) {
        return fabric.inject(rule);
    }

    public InjectedFault inject(String rule) {
        return fabric.inject(rule);
    }

    /** See {@link InProcessFabric#deliver}. */
    public void deliver(Datagram datagram) {
        fabric.deliver(datagram);
    }

    public Duration now() {
        return fabric.now();
    }

    /** Lets this much of the fabric's time pass. */
    public void advance(Duration time) {
        fabric.advance(time);
    }

    /** Runs until no packet is in flight and no timer is pending, and fails if that takes 10 s of the fabric's time. */
    public void settle() {
        if (!fabric.runUntilIdle(PATIENCE)) {
            throw new AssertionFailedError("the fabric is still busy after " + PATIENCE.toSeconds() + " s");
        }
    }

    /** Every packet sent so far, in order, lost or not. No time passes. */
    public PacketsAssert assertPackets() {
        return new PacketsAssert("packets", recorder.after(forgottenPackets));
    }

    /** Leaves the packets so far out of later assertions. A failure's ladder and capture still have them. */
    public void forgetPackets() {
        forgottenPackets = recorder.count();
    }

    /** The first 1,000 warnings of all devices, allowed or not. */
    public List<Warning> warnings() {
        return log.warnings();
    }

    void listen(TraceListener listener) {
        fabric.addListener(listener);
    }

    /** The hosts that parameters stand for. Whoever asks first names them. */
    synchronized List<Host> pair(String first, String second) {
        if (pair.isEmpty()) {
            pair = List.of(newHost(first), newHost(second));
            pair.get(0).connect(pair.get(1));
        }
        return pair;
    }

    /** Closes everything, and gives the reasons to fail the test. */
    synchronized List<AssertionError> finish(boolean reportLeaks) {
        recorder.stop();
        List<AssertionError> problems = new ArrayList<>();
        if (reportLeaks) {
            attempt(this::closeDevices, problems);
        }
        attempt(fabric::close, problems);
        problems.addAll(0, log.failures());
        return problems;
    }

    /** Unlike closing the fabric, closing a device reports what is left on it. */
    private void closeDevices() {
        List<RxeDevice> emptied = new ArrayList<>(devices.values());
        for (Host host : hosts) {
            if (!host.closeOwnObjects()) {
                emptied.remove(host.device());
            }
        }
        emptied.forEach(RxeDevice::close);
    }

    private DeviceOptions options(String name) {
        return DeviceOptions.defaults().name(name).profile(settings.profile());
    }

    /** What a listener or predicate threw during the test's last call comes out here. */
    private static void attempt(Runnable step, List<AssertionError> problems) {
        try {
            step.run();
        } catch (RuntimeException | AssertionError e) {
            problems.add(new AssertionFailedError("closing the fabric reported " + e, e));
        }
    }
}
