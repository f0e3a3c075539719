package io.rma4j.job;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.LockMode;
import io.rma4j.RankFailedException;
import io.rma4j.Window;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Mistakes and closes that meet other calls half way. */
class EndingsTest {
    private static InJvm job(int ranks) {
        return Job.inJvm(ranks).timeout(Duration.ofMinutes(1));
    }

    @Test
    void sendReceiveIntoBuffersTooSmallThrowsOnBothRanksAndLosesNothing() {
        job(2).run(world -> {
            int other = 1 - world.rank();
            long[] data = new long[20_000];
            Arrays.fill(data, world.rank() + 1);
            assertThatThrownBy(() -> world.sendReceive(
                            other, 0, MemorySegment.ofArray(data), other, 0, MemorySegment.ofArray(new long[1])))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("too small");
            Arrays.fill(data, -1);
            world.barrier();
            var _ = world.receive(other, 0, MemorySegment.ofArray(data));
            assertThat(data).containsOnly(other + 1);
        });
    }

    @Test
    void aFailedAllocateBlamesTheRankThatAskedTooLittle() {
        assertThatThrownBy(() -> job(4).run(world -> world.allocate(JAVA_LONG, world.rank() == 3 ? -1 : 1)))
                .isInstanceOfSatisfying(
                        RankFailedException.class, e -> assertThat(e.rank()).isEqualTo(3))
                .cause()
                .isInstanceOf(IllegalArgumentException.class)
                .hasNoCause();
    }

    @Test
    void aNestedJobsFailureBlamesTheRankThatRanIt() {
        assertThatThrownBy(() -> job(2).run(outer -> {
                    if (outer.rank() == 0) {
                        job(2).run(inner -> assertThat(inner.rank()).isZero());
                    }
                }))
                .isInstanceOfSatisfying(
                        RankFailedException.class, e -> assertThat(e.rank()).isZero());
    }

    @Test
    void aSecondCloseWaitsForTheFirst() {
        CountDownLatch closing = new CountDownLatch(1);
        AtomicBoolean otherHasClosed = new AtomicBoolean();
        job(2).run(world -> {
            if (world.rank() == 1) {
                closing.await();
                assertThatThrownBy(() -> world.probe(0, 0)).isInstanceOf(RankFailedException.class);
                otherHasClosed.set(true);
                return;
            }
            Thread.ofPlatform().start(world::close);
            assertThatThrownBy(() -> world.probe(1, 0)).isInstanceOf(IllegalStateException.class);
            closing.countDown();
            world.close();
            assertThat(otherHasClosed).isTrue();
        });
    }

    @Test
    void closingDropsALockThatAnotherThreadIsTaking() {
        job(2).run(world -> {
            for (int round = 0; round < 200; round++) {
                try (Window window = world.allocate(JAVA_LONG, 1)) {
                    if (world.rank() == 0) {
                        closeWhileLocking(window);
                    }
                    world.barrier();
                    if (world.rank() == 1) {
                        window.lock(1, LockMode.EXCLUSIVE);
                        assertThat(window.getLong(1, 0)).isEqualTo(7);
                    }
                }
            }
        });
    }

    private static void closeWhileLocking(Window window) throws InterruptedException {
        Thread closer = Thread.ofVirtual().unstarted(window::close);
        window.lock(1, LockMode.EXCLUSIVE);
        window.putLong(1, 0, 7);
        closer.start();
        assertThatThrownBy(() -> {
                    while (true) {
                        window.unlock(1);
                        window.lock(1, LockMode.EXCLUSIVE);
                    }
                })
                .isInstanceOf(IllegalStateException.class);
        closer.join();
    }
}
