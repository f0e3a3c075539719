package io.rma4j.internal.deadlock;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ProgramThreadsTest {
    private final Thread self = Thread.currentThread();
    private final CompletableFuture<Void> released = new CompletableFuture<>();

    @Test
    void aPlatformThreadCountsUntilItEnds() throws InterruptedException {
        var threads = new ProgramThreads();
        assertThat(threads.hasOtherThan(self)).isFalse();
        Thread child = Thread.ofPlatform().daemon().start(released::join);
        assertThat(threads.hasOtherThan(self)).isTrue();
        released.complete(null);
        child.join();
        assertThat(threads.hasOtherThan(self)).isFalse();
        threads.remove();
    }

    @Test
    void aVirtualThreadCounts() throws InterruptedException {
        // Whatever the JVM starts for its first virtual thread is then older than the rank.
        Thread.ofVirtual().start(() -> {}).join();
        var threads = new ProgramThreads();
        Thread child = Thread.ofVirtual().unstarted(released::join);
        assertThat(threads.hasOtherThan(self)).isTrue();
        assertThat(child.isAlive()).isFalse();
        threads.remove();
    }

    @Test
    void aWorkerOfAnOlderPoolCountsWhileItHasATask() throws Exception {
        try (ExecutorService pool = Executors.newSingleThreadExecutor()) {
            pool.submit(Thread::onSpinWait).get();
            var threads = new ProgramThreads();
            assertThat(threads.hasOtherThan(self)).isFalse();
            var running = new CompletableFuture<Void>();
            pool.execute(() -> {
                running.complete(null);
                released.join();
            });
            running.join();
            boolean counted = threads.hasOtherThan(self);
            released.complete(null);
            assertThat(counted).isTrue();
            threads.remove();
        }
    }

    @Test
    void theThreadThatJoinedCountsWhenAnotherIsBlocked() {
        var threads = new ProgramThreads();
        assertThat(threads.hasOtherThan(new Thread())).isTrue();
        threads.remove();
    }

    @Test
    void anOlderSchedulerCountsWhileItHasATaskToCome() throws Exception {
        try (var scheduler = Executors.newSingleThreadScheduledExecutor()) {
            Thread worker = scheduler.submit(Thread::currentThread).get();
            var threads = new ProgramThreads();
            assertThat(threads.hasOtherThan(self)).isFalse();
            var _ = scheduler.schedule(Thread::onSpinWait, 1, TimeUnit.HOURS);
            while (worker.getState() != Thread.State.TIMED_WAITING) {
                Thread.onSpinWait();
            }
            boolean counted = threads.hasOtherThan(self);
            scheduler.shutdownNow();
            assertThat(counted).isTrue();
            threads.remove();
        }
    }
}
