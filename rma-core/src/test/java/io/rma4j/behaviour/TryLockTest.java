package io.rma4j.behaviour;

import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.LockMode.SHARED;
import static io.rma4j.behaviour.Data.NOTHING;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.local;
import static io.rma4j.behaviour.Data.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.rma4j.EpochException;
import io.rma4j.LockHint;
import io.rma4j.Op;
import io.rma4j.RankFailedException;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;

/** The calls of windows that wait less, or not at all. */
class TryLockTest {
    private static final Duration BRIEF = Duration.ofMillis(2);
    private static final Duration AMPLE = Duration.ofSeconds(Long.MAX_VALUE);

    @Case(ranks = {1, 2})
    void aFreeLockNeedsNoTime(Rig rig) {
        rig.run(1, (world, window) -> {
            for (Duration limit : List.of(Duration.ZERO, BRIEF.negated(), AMPLE)) {
                assertThat(window.tryLock(next(world), EXCLUSIVE, limit)).isTrue();
                assertThatExceptionOfType(EpochException.class)
                        .isThrownBy(() -> window.tryLock(next(world), SHARED, limit));
                window.accumulateLong(next(world), 0, 1, Op.SUM);
                window.unlock(next(world));
            }
            world.barrier();
            assertLongs(window.local(), 3);
        });
    }

    @Case(ranks = 3)
    void aWriterThatGaveUpHoldsNoReaderUp(Rig rig) {
        rig.run(1, (world, window) -> {
            for (int target = 0; target < world.size(); target++) {
                if (world.rank() == 0) {
                    window.lock(target, SHARED);
                }
                world.barrier();
                if (world.rank() == 1) {
                    assertThat(window.tryLock(target, EXCLUSIVE, BRIEF)).isFalse();
                } else if (world.rank() == 2) {
                    // It may queue behind the writer, and gets in while rank 0 still holds the lock.
                    window.lock(target, SHARED);
                }
                world.barrier();
                if (world.rank() == 1) {
                    assertThat(window.tryLock(target, SHARED, Duration.ZERO)).isTrue();
                }
                window.unlock(target);
                world.barrier();
            }
        });
    }

    @Case
    void givingUpLeavesTheEpochAsItWas(Rig rig) {
        rig.run(1, (world, window) -> {
            window.fence();
            if (world.rank() == 0) {
                window.lock(0, EXCLUSIVE);
                world.barrier();
                world.barrier();
                window.unlock(0);
            } else {
                world.barrier();
                assertThat(window.tryLock(0, SHARED, Duration.ZERO)).isFalse();
                assertThatExceptionOfType(EpochException.class).isThrownBy(() -> window.unlock(0));
                world.barrier();
                window.putLong(1, 0, 7);
            }
            window.fence();
            assertLongs(window.local(), 7L * world.rank());
        });
    }

    @Case(ranks = 4)
    void givingUpAtAnyMomentLosesNoUpdate(Rig rig) {
        int rounds = rig.repeats(150);
        rig.run(2, (world, window) -> {
            var random = new SplittableRandom(world.rank());
            long written = 0;
            for (int round = 0; round < rounds; round++) {
                int target = random.nextInt(2);
                boolean writes = random.nextBoolean();
                Duration limit = round % 8 == 0 ? AMPLE : Duration.ofNanos(random.nextLong(200_000));
                if (round % 8 == 1) {
                    window.lockAll();
                    assertThat(window.getLong(target, 0)).isEqualTo(window.getLong(target, 1));
                    window.unlockAll();
                } else if (window.tryLock(target, writes ? EXCLUSIVE : SHARED, limit)) {
                    long value = window.getLong(target, 0);
                    assertThat(window.getLong(target, 1)).isEqualTo(value);
                    if (writes) {
                        window.putLong(target, 0, value + 1);
                        window.flush(target);
                        window.putLong(target, 1, value + 1);
                        written++;
                    }
                    window.unlock(target);
                } else {
                    assertThat(limit).isNotEqualTo(AMPLE);
                }
            }
            long total = world.allReduceLong(written, Op.SUM);
            assertThat(window.tryLock(world.rank(), EXCLUSIVE, AMPLE)).isTrue();
            assertThat(world.allReduceLong(local(window, 1), Op.SUM)).isEqualTo(total);
        });
    }

    @Case(ranks = 3)
    void lockAllHoldsNoHigherLockWhileItWaitsForALowerOne(Rig rig) {
        rig.run(1, (world, window) -> {
            if (world.rank() == 1) {
                window.lock(0, EXCLUSIVE);
            }
            world.barrier();
            if (world.rank() == 1) {
                rig.pause(world, 10);
                window.lock(2, EXCLUSIVE);
                window.putLong(2, 0, 7);
                window.unlock(2);
                window.unlock(0);
            } else {
                window.lockAll();
                assertThat(window.getLong(2, 0)).isEqualTo(7);
                window.unlockAll();
            }
        });
    }

    @Case(ranks = 3)
    void noCheckOpensEveryTargetAndTakesNoLock(Rig rig) {
        rig.run(1, (world, window) -> {
            window.lockAll(LockHint.NO_CHECK);
            assertThatExceptionOfType(EpochException.class).isThrownBy(window::lockAll);
            window.accumulateLong(0, 0, 1, Op.SUM);
            window.flush(0);
            window.accumulateLong(0, 0, 1, Op.SUM);
            window.unlockAll();
            world.barrier();
            // A lock that was taken and kept, or released without being taken, would show here.
            assertThat(window.tryLock(world.rank(), EXCLUSIVE, Duration.ZERO)).isTrue();
            assertLongs(window.local(), world.rank() == 0 ? 6 : 0);
            window.unlock(world.rank());
            world.barrier();
            window.lockAll(new LockHint[0]);
            world.barrier();
            if (world.rank() == 0) {
                window.unlockAll();
                assertThat(window.tryLock(1, EXCLUSIVE, Duration.ZERO)).isFalse();
            }
            world.barrier();
        });
    }

    @Case(ranks = 3)
    void tryAwaitEndsTheEpochOnceAllHaveCompleted(Rig rig) {
        rig.run(3, (world, window) -> {
            assertThatExceptionOfType(EpochException.class).isThrownBy(window::tryAwait);
            if (world.rank() == 0) {
                window.post(1, 2);
                world.receive(1, 0, NOTHING);
                assertThat(window.tryAwait()).isFalse();
                world.send(2, 0, NOTHING);
                while (!window.tryAwait()) {
                    Thread.onSpinWait();
                }
                assertLongs(window.local(), 0, 1, 2);
                assertThatExceptionOfType(EpochException.class).isThrownBy(window::await);
                return;
            }
            window.start(0);
            window.putLong(0, world.rank(), world.rank());
            if (world.rank() == 2) {
                world.receive(0, 0, NOTHING);
            }
            window.complete();
            if (world.rank() == 1) {
                world.send(0, 0, NOTHING);
            }
        });
    }

    @Case
    void tryAwaitLearnsThatAnOriginHasClosed(Rig rig) {
        rig.run(1, (world, window) -> {
            if (world.rank() == 0) {
                window.post(1);
                assertThatExceptionOfType(RankFailedException.class).isThrownBy(() -> {
                    while (!window.tryAwait()) {
                        Thread.onSpinWait();
                    }
                });
            }
        });
    }
}
