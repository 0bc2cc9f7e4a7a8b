package io.jrxe.bench.jmh;

import io.jrxe.bench.scale.RepeatedRequests;
import io.jrxe.bench.scale.TwoDevices;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** One message between two in-process devices, from its post to its completion. */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and then calls connect
public class EngineBenchmark extends Microbenchmark {
    @Param({"WRITE", "READ", "SEND"})
    public RepeatedRequests.Kind kind;

    @Param({"64", "65536"})
    public int size;

    private TwoDevices devices;
    private RepeatedRequests traffic;

    @Setup
    public void connect() {
        devices = TwoDevices.on(TwoDevices.Network.IN_PROCESS);
        traffic = devices.traffic(kind, size);
    }

    @Benchmark
    @OperationsPerInvocation(RepeatedRequests.LIST_LENGTH)
    public void message() {
        traffic.step();
    }

    @TearDown
    public void checkAndClose() {
        traffic.check();
        devices.close();
    }
}
