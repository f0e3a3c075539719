package io.rma4j.behaviour;

import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.LockMode.SHARED;
import static io.rma4j.behaviour.Data.NOTHING;
import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.local;
import static io.rma4j.behaviour.Data.store;
import static io.rma4j.behaviour.Data.zeros;
import static io.rma4j.behaviour.Need.OWN_JOB;
import static io.rma4j.behaviour.Need.REAL_THREADS;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Op;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

class LockTest {
    @Case(ranks = 4)
    void nestedExclusiveLocksLoseNoIncrement(Rig rig) {
        int rounds = rig.repeats(1_000);
        rig.run(1, (world, window) -> {
            for (int round = 0; round < rounds; round++) {
                window.lock(0, EXCLUSIVE);
                window.lock(1, EXCLUSIVE);
                window.putLong(0, 0, window.getLong(0, 0) + 1);
                window.putLong(1, 0, window.getLong(1, 0) + 1);
                window.unlock(1);
                window.unlock(0);
            }
            world.barrier();
            assertLongs(window.local(), world.rank() < 2 ? 4L * rounds : 0);
        });
    }

    @Case(needs = {REAL_THREADS, OWN_JOB})
    void theTargetNeedNotCallTheLibrary(Rig rig) {
        var served = new AtomicBoolean();
        rig.run(STREAMED, (world, window) -> {
            store(window, 0, 42);
            world.barrier();
            if (world.rank() == 0) {
                Parallel.until("rank 1 has been served", served::get);
            } else {
                window.lock(0, EXCLUSIVE);
                assertThat(window.getLong(0, 0)).isEqualTo(42);
                window.accumulate(0, 0, filled(STREAMED, 1), Op.REPLACE);
                MemorySegment seen = zeros(STREAMED);
                window.get(0, 0, seen);
                window.unlock(0);
                assertSame(seen, filled(STREAMED, 1));
                served.set(true);
            }
        });
    }

    @Case(ranks = {1, 2})
    void aRankAddsToItself(Rig rig) {
        rig.run(1, (world, window) -> {
            window.lockAll();
            window.accumulateLong(world.rank(), 0, 3, Op.SUM);
            window.flushAll();
            assertLongs(window.local(), 3);
            window.unlockAll();
        });
    }

    @Case(ranks = {2, 3, 8})
    void sharedLocksAreHeldTogether(Rig rig) {
        rig.run(1, (world, window) -> {
            window.lock(0, SHARED);
            window.accumulateLong(0, 0, 1, Op.SUM);
            window.flush(0);
            world.barrier();
            assertThat(window.getLong(0, 0)).isEqualTo(world.size());
            window.unlock(0);
        });
    }

    @Case(ranks = 3)
    void aLockIsHeldWhenLockReturns(Rig rig) {
        rig.run(1, (world, window) -> {
            for (int holder = 0; holder < world.size(); holder++) {
                if (world.rank() == holder) {
                    window.lock(0, EXCLUSIVE);
                }
                world.barrier();
                if (world.rank() == holder) {
                    rig.pause(world, 10);
                    window.putLong(0, 0, holder + 1);
                } else {
                    window.lock(0, SHARED);
                    assertThat(window.getLong(0, 0)).isEqualTo(holder + 1);
                }
                window.unlock(0);
                world.barrier();
            }
        });
    }

    @Case(ranks = {3, 8})
    void readersNeverSeeAWritersHalfDoneWork(Rig rig) {
        rig.run(2, (world, window) -> {
            var random = new SplittableRandom(world.rank());
            long written = 0;
            for (int round = 0; round < rig.repeats(60); round++) {
                int target = random.nextInt(world.size());
                if (random.nextBoolean()) {
                    window.lock(target, EXCLUSIVE);
                    long value = window.getLong(target, 0) + 1;
                    window.putLong(target, 0, value);
                    window.flush(target);
                    window.putLong(target, 1, value);
                    window.unlock(target);
                    written++;
                } else {
                    window.lockAll();
                    assertThat(window.getLong(target, 0)).isEqualTo(window.getLong(target, 1));
                    window.unlockAll();
                }
            }
            long total = world.allReduceLong(written, Op.SUM);
            assertThat(world.allReduceLong(local(window, 1), Op.SUM)).isEqualTo(total);
        });
    }

    @Case(
            ranks = 5,
            needs = {REAL_THREADS, OWN_JOB})
    void waitersAreServedInOrder(Rig rig) {
        // Rank 0 holds the lock, shared. A writer queues first, so the reader behind it must not slip in.
        List<Integer> arrivals = List.of(3, 1, 2, 4);
        var asking = new AtomicInteger();
        var served = new ConcurrentLinkedQueue<Integer>();
        rig.run(1, (world, window) -> {
            // Every connection exists before the queue forms.
            window.lock(0, SHARED);
            if (world.rank() != 0) {
                window.unlock(0);
            }
            world.barrier();
            int place = world.rank() == 0 ? arrivals.size() : arrivals.indexOf(world.rank());
            Parallel.until("the rank before has asked", () -> asking.get() == place);
            // No call shows that a request has joined the queue, so the one before gets ample time.
            rig.pause(world, place == 0 ? 0 : 100);
            if (world.rank() != 0) {
                asking.incrementAndGet();
                window.lock(0, place % 2 == 0 ? EXCLUSIVE : SHARED);
                served.add(world.rank());
            }
            window.unlock(0);
        });
        assertThat(served).containsExactlyElementsOf(arrivals);
    }

    @Case(ranks = 3)
    void aFlushedWriteIsThereForWhoeverIsToldOfIt(Rig rig) {
        rig.run(STREAMED, (world, window) -> {
            window.lockAll();
            for (int round = 1; round <= rig.repeats(10); round++) {
                if (world.rank() == 0) {
                    window.put(2, 0, filled(STREAMED, round));
                    if (round % 2 == 0) {
                        window.flush(2);
                    } else {
                        window.flushAll();
                    }
                    world.send(1, 0, NOTHING);
                    world.send(2, 0, NOTHING);
                } else {
                    world.receive(0, 0, NOTHING);
                    long last = world.rank() == 2 ? local(window, STREAMED - 1) : window.getLong(2, STREAMED - 1);
                    assertThat(last).isEqualTo(round);
                }
                world.barrier();
            }
            window.unlockAll();
        });
    }

    @Case(ranks = {2, 3})
    void theOwnersLockShowsAndGuardsItsLocalMemory(Rig rig) {
        int rounds = rig.repeats(200);
        rig.run(1, (world, window) -> {
            for (int round = 0; round < rounds; round++) {
                window.lock(0, EXCLUSIVE);
                if (world.rank() == 0) {
                    store(window, 0, local(window, 0) + 1);
                } else {
                    window.putLong(0, 0, window.getLong(0, 0) + 1);
                }
                window.unlock(0);
            }
            world.barrier();
            assertLongs(window.local(), world.rank() == 0 ? (long) rounds * world.size() : 0);
        });
    }

    @Case(needs = REAL_THREADS)
    void syncShowsACompletedWrite(Rig rig) {
        rig.run(1, (world, window) -> {
            if (world.rank() == 0) {
                window.lock(1, SHARED);
                window.putLong(1, 0, 7);
                window.unlock(1);
            } else {
                Parallel.until("the write shows", () -> {
                    window.sync();
                    return local(window, 0) == 7;
                });
            }
        });
    }
}
