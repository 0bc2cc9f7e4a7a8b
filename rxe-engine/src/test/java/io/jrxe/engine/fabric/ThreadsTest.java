package io.jrxe.engine.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.verbs.Counter;
import io.jrxe.verbs.RecvWr;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.WcOpcode;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import java.time.Duration;
import java.util.Collections;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The fabrics that run on a real clock, used from several threads. */
class ThreadsTest {
    private static final int ROUNDS = 500;

    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterEach
    void stopThreads() {
        threads.shutdownNow();
    }

    /** The usual loop: arm, poll once more, and only then sleep. */
    private static WorkCompletion sleepForCompletion(Ends.End end) {
        while (true) {
            end.cq.requestNotify(false);
            Optional<WorkCompletion> completion = end.cq.poll();
            if (completion.isPresent()) {
                return completion.get().orThrow();
            }
            assertThat(end.channel.getCqEvent(Ends.PATIENCE)).contains(end.cq);
        }
    }

    private static int pingPong(Ends.End end, boolean serves) {
        int received = 0;
        for (int round = 0; round < ROUNDS; round++) {
            end.qp.postRecv(RecvWr.of(round, end.region.sge(0, 8)));
            if (serves) {
                end.qp.postSend(SendWr.send(round, end.region.sge(8, 8)));
            }
            WorkCompletion completion = sleepForCompletion(end);
            while (completion.opcode() != WcOpcode.RECV) {
                completion = sleepForCompletion(end);
            }
            received++;
            if (!serves) {
                end.qp.postSend(SendWr.send(round, end.region.sge(8, 8)));
            }
        }
        return received;
    }

    private static Thread startWaiting(FutureTask<?> wait) {
        Thread thread = new Thread(wait);
        thread.start();
        long deadline = System.nanoTime() + Ends.PATIENCE.toNanos();
        while (thread.getState() != Thread.State.TIMED_WAITING) {
            assertThat(System.nanoTime()).isLessThan(deadline);
            Thread.onSpinWait();
        }
        return thread;
    }

    @ParameterizedTest
    @EnumSource(names = {"WALL_CLOCK", "UDP", "UDP_PORTABLE"})
    void noWakeUpIsLostOnACompletionChannel(Ends.Kind kind) throws Exception {
        try (Ends ends = new Ends(kind, 16).connect(Ends.PATIENT)) {
            Future<Integer> other = threads.submit(() -> pingPong(ends.b, false));

            assertThat(pingPong(ends.a, true)).isEqualTo(ROUNDS);
            assertThat(other.get(1, TimeUnit.MINUTES)).isEqualTo(ROUNDS);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"WALL_CLOCK", "UDP"})
    void atomicsFromManyThreadsEachRunOnce(Ends.Kind kind) throws Exception {
        try (Ends ends = new Ends(kind, 16).connect(Ends.PATIENT)) {
            Callable<Void> adder = () -> {
                for (int round = 0; round < ROUNDS; round++) {
                    ends.a.qp.postSend(SendWr.fetchAdd(round, ends.b.region.remote(), 1, ends.a.region.sge(0, 8)));
                    ends.a.next();
                }
                return null;
            };
            for (Future<Void> result : threads.invokeAll(Collections.nCopies(6, adder))) {
                result.get();
            }
            assertThat(ends.b.device.counter(Counter.DUPLICATE_REQUEST)).isZero();
            assertThat(ends.b.bytes.getLong(0)).isEqualTo(6 * ROUNDS);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"WALL_CLOCK", "UDP", "UDP_PORTABLE"})
    void waitEndsWhenItsThreadIsInterruptedOrItsFabricCloses(Ends.Kind kind) {
        FutureTask<WorkCompletion> closed;
        try (Ends ends = new Ends(kind, 16).connect(Ends.PATIENT)) {
            FutureTask<WorkCompletion> interrupted = new FutureTask<>(() -> ends.a.cq.await(Duration.ofDays(1)));
            startWaiting(interrupted).interrupt();
            assertThatThrownBy(() -> interrupted.get(1, TimeUnit.MINUTES)).hasMessageContaining("EINTR");

            ends.a.qp.postSend(SendWr.write(1, ends.b.region.remote(), ends.a.region.sge()));
            assertThat(ends.a.next().wrId()).isEqualTo(1);

            closed = new FutureTask<>(() -> ends.a.cq.await(Duration.ofDays(1)));
            startWaiting(closed);
        }
        assertThatThrownBy(() -> closed.get(1, TimeUnit.MINUTES)).hasMessageContaining("is closed (EBADF)");
    }

    @ParameterizedTest
    @EnumSource(names = {"WALL_CLOCK", "UDP", "UDP_PORTABLE"})
    void rnrWaitsTakeRealTime(Ends.Kind kind) {
        try (Ends ends = new Ends(kind, 16).connect(Ends.PATIENT.rnrRetry(3).minRnrTimer(22))) {
            long start = System.nanoTime();
            ends.a.qp.postSend(SendWr.send(1, ends.a.region.sge()));

            assertThat(ends.a.cq.await(Ends.PATIENCE).status()).isEqualTo(WcStatus.RNR_RETRY_EXC_ERR);
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(60));
        }
    }
}
