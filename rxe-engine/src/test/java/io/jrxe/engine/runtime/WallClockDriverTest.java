package io.jrxe.engine.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.engine.core.Timeline;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WallClockDriverTest {
    private final QuietNetwork network = new QuietNetwork();
    private final WallClockDriver driver = WallClockDriver.start(new Timeline(), network, "under test");

    @AfterEach
    void shutDown() {
        driver.shutDown();
    }

    @Test
    void takingACompletionLeavesASleepingThreadInCharge() throws InterruptedException {
        network.awaitSleep();

        driver.run(driver::takeOver);
        assertThat(network.readers).doesNotContain(Thread.currentThread());

        driver.run(driver::poll);
        assertThat(network.readers).contains(Thread.currentThread());
    }

    @Test
    void aFailedSleepIsReportedAndTheThreadGoesOn() throws InterruptedException {
        network.awaitSleep();
        network.failsNextSleep = true;
        network.wakeUp();
        network.awaitSleep();

        assertThatThrownBy(() -> driver.run(() -> {}))
                .hasMessage("the fabric's thread cannot wait for packets")
                .hasRootCauseMessage("no room for a watch");
    }

    /** Nothing arrives, and only a wake-up ends a sleep. */
    private static final class QuietNetwork implements Network {
        final Set<Thread> readers = ConcurrentHashMap.newKeySet();
        volatile boolean failsNextSleep;

        private final Semaphore sleeps = new Semaphore(0);
        private final Semaphore wakeUps = new Semaphore(0);

        void awaitSleep() throws InterruptedException {
            assertThat(sleeps.tryAcquire(1, TimeUnit.MINUTES))
                    .as("the thread sleeps")
                    .isTrue();
        }

        @Override
        public void sleep(long timeoutNanos) {
            if (failsNextSleep) {
                failsNextSleep = false;
                throw new IllegalStateException("no room for a watch");
            }
            sleeps.release();
            wakeUps.acquireUninterruptibly();
        }

        @Override
        public void wakeUp() {
            wakeUps.release();
        }

        @Override
        public boolean receive(long now) {
            readers.add(Thread.currentThread());
            return false;
        }

        @Override
        public boolean transmit() {
            return false;
        }

        @Override
        public boolean canPostponeOutput() {
            return false;
        }

        @Override
        public long nextDeadline() {
            return Timeline.NEVER;
        }

        @Override
        public void setTime(long now) {}

        @Override
        public void shutDown() {}
    }
}
