package io.rma4j.sim;

import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.LockMode.SHARED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RankBody;
import io.rma4j.RankFailedException;
import io.rma4j.Request;
import io.rma4j.RmaException;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Programs of three ranks, each with one mistake that a flag corrects. */
final class PlantedBugs {
    static final int RANKS = 3;

    @FunctionalInterface
    interface Program {
        void run(Communicator world, Window window, boolean fixed);
    }

    record Bug(String name, Class<? extends RmaException> symptom, Program program) {
        RankBody body(boolean fixed) {
            return world -> {
                try (Window window = world.allocate(JAVA_LONG, 16)) {
                    program.run(world, window, fixed);
                }
            };
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private PlantedBugs() {}

    static List<Bug> all() {
        return List.of(
                race("two puts to one slot", PlantedBugs::sharedSlot),
                race("a get in the epoch of its put", PlantedBugs::missingFence),
                race("an update under a shared lock", PlantedBugs::sharedLock),
                race("a message without a flush", PlantedBugs::missingFlush),
                race("a broadcast used as a barrier", PlantedBugs::oneWayCollective),
                race("a plain read of an atomic counter", PlantedBugs::mixedAtomics),
                race("strided columns that overlap", PlantedBugs::overlappingColumns),
                race("a spin lock released before its data is flushed", PlantedBugs::earlyRelease),
                race("a wait for one signal of two", PlantedBugs::tooFewSignals),
                race("complete taken for remote completion", PlantedBugs::completeIsLocal),
                race("a source changed while borrowed", PlantedBugs::reusedSource),
                race("a receive buffer cleared while borrowed", PlantedBugs::clearedReceive),
                deadlock("locks taken in opposite orders", PlantedBugs::lockOrder),
                deadlock("a ring of large sends", PlantedBugs::ringOfSends),
                deadlock("start before post", PlantedBugs::startBeforePost),
                deadlock("a fence against a barrier", PlantedBugs::crossedCollectives),
                wrong("a result read before its request is done", PlantedBugs::earlyRead),
                wrong("messages assumed to come in rank order", PlantedBugs::assumedOrder),
                wrong("an increment made of two atomics", PlantedBugs::splitIncrement),
                race("memory set up after others may write it", PlantedBugs::lateInitialisation));
    }

    private static Bug race(String name, Program program) {
        return new Bug(name, RaceException.class, program);
    }

    private static Bug deadlock(String name, Program program) {
        return new Bug(name, DeadlockException.class, program);
    }

    private static Bug wrong(String name, Program program) {
        return new Bug(name, RankFailedException.class, program);
    }

    static MemorySegment longs(long... values) {
        return MemorySegment.ofArray(values);
    }

    private static void sharedSlot(Communicator world, Window window, boolean fixed) {
        window.fence();
        window.putLong(0, fixed ? world.rank() : world.rank() / 2, 1);
        window.fence();
    }

    private static void missingFence(Communicator world, Window window, boolean fixed) {
        window.fence();
        window.putLong(0, world.rank(), 1);
        if (fixed) {
            window.fence();
        }
        window.getLong(0, (world.rank() + 1) % RANKS);
        window.fence();
    }

    private static void sharedLock(Communicator world, Window window, boolean fixed) {
        window.lock(0, fixed ? EXCLUSIVE : SHARED);
        window.putLong(0, 0, window.getLong(0, 0) + world.rank());
        window.unlock(0);
    }

    private static void missingFlush(Communicator world, Window window, boolean fixed) {
        window.lockAll();
        if (world.rank() == 0) {
            window.putLong(2, 0, 7);
            if (fixed) {
                window.flush(2);
            }
            world.send(1, 0, longs());
        } else if (world.rank() == 1) {
            world.receive(0, 0, longs());
            window.getLong(2, 0);
        }
        window.unlockAll();
    }

    private static void oneWayCollective(Communicator world, Window window, boolean fixed) {
        window.lockAll();
        if (world.rank() == 1) {
            window.putLong(2, 0, 7);
            window.flushAll();
        }
        world.broadcast(fixed ? 1 : 0, longs(0));
        if (world.rank() == 0) {
            window.getLong(2, 0);
        }
        window.unlockAll();
    }

    private static void mixedAtomics(Communicator world, Window window, boolean fixed) {
        window.lockAll();
        if (world.rank() > 0) {
            window.accumulateLong(0, 0, 1, Op.SUM);
        } else if (fixed) {
            window.getAndAccumulateLong(0, 0, 0, Op.NO_OP);
        } else {
            window.getLong(0, 0);
        }
        window.unlockAll();
    }

    private static void overlappingColumns(Communicator world, Window window, boolean fixed) {
        window.fence();
        Datatype column = Datatype.vector(4, 1, fixed ? RANKS : RANKS - 1, Datatype.of(JAVA_LONG));
        window.put(0, world.rank(), column, longs(1, 2, 3, 4));
        window.fence();
    }

    private static void earlyRelease(Communicator world, Window window, boolean fixed) {
        window.lockAll();
        while (window.compareAndExchangeLong(0, 0, 0, 1) != 0) {
            window.sync();
        }
        window.putLong(1, 0, world.rank());
        if (fixed) {
            window.flush(1);
        }
        window.getAndAccumulateLong(0, 0, 0, Op.REPLACE);
        window.unlockAll();
    }

    private static void tooFewSignals(Communicator world, Window window, boolean fixed) {
        window.lockAll();
        if (world.rank() == 0) {
            window.awaitLong(0, signals -> signals >= (fixed ? 2 : 1));
            window.get(0, 1, new long[2]);
        } else {
            window.putSignal(0, world.rank(), longs(7), 0, 1, Op.SUM);
        }
        window.unlockAll();
    }

    private static void completeIsLocal(Communicator world, Window window, boolean fixed) {
        int messenger = fixed ? 2 : 0;
        if (world.rank() == 0) {
            window.start(2);
            window.putLong(2, 0, 7);
            window.complete();
        } else if (world.rank() == 2) {
            window.post(0);
            window.await();
        } else {
            world.receive(messenger, 0, longs());
            window.lock(2, SHARED);
            window.getLong(2, 0);
            window.unlock(2);
        }
        if (world.rank() == messenger) {
            world.send(1, 0, longs());
        }
    }

    private static void reusedSource(Communicator world, Window window, boolean fixed) {
        long[] value = new long[1];
        window.fence();
        for (int target = 0; target < RANKS; target++) {
            value[0] = target;
            Request put = window.putAsync(target, world.rank(), longs(value));
            if (fixed) {
                put.await();
            }
        }
        window.fence();
    }

    private static void clearedReceive(Communicator world, Window window, boolean fixed) {
        MemorySegment inbox = longs(-1);
        if (fixed) {
            inbox.fill((byte) 0);
        }
        Request receive = world.receiveAsync(Communicator.ANY_SOURCE, 0, inbox);
        if (!fixed) {
            inbox.fill((byte) 0);
        }
        world.send((world.rank() + 1) % RANKS, 0, longs(window.length(0)));
        receive.await();
    }

    private static void lockOrder(Communicator world, Window window, boolean fixed) {
        int first = !fixed && world.rank() == 1 ? 1 : 0;
        window.lock(first, EXCLUSIVE);
        window.lock(1 - first, EXCLUSIVE);
        window.unlock(1 - first);
        window.unlock(first);
    }

    private static void ringOfSends(Communicator world, Window window, boolean fixed) {
        MemorySegment large = longs(new long[1024 * (int) window.length(0)]);
        int next = (world.rank() + 1) % RANKS;
        if (fixed) {
            world.sendReceive(next, 0, large, Communicator.ANY_SOURCE, 0, longs(large.toArray(JAVA_LONG)));
        } else {
            world.send(next, 0, large);
            world.receive(Communicator.ANY_SOURCE, 0, large);
        }
    }

    private static void startBeforePost(Communicator world, Window window, boolean fixed) {
        int next = (world.rank() + 1) % RANKS;
        int previous = (next + 1) % RANKS;
        if (fixed) {
            window.post(previous);
        }
        window.start(next);
        window.getLong(next, 0);
        if (!fixed) {
            window.post(previous);
        }
        window.complete();
        window.await();
    }

    private static void crossedCollectives(Communicator world, Window window, boolean fixed) {
        if (fixed || world.rank() == 0) {
            window.fence();
            world.barrier();
        } else {
            world.barrier();
            window.fence();
        }
    }

    private static void earlyRead(Communicator world, Window window, boolean fixed) {
        window.local().set(JAVA_LONG, 0, 7);
        window.fence();
        long[] value = new long[1];
        Request get = window.getAsync(0, 0, longs(value));
        world.barrier();
        if (fixed) {
            get.await();
        }
        assertThat(value).containsExactly(7);
        window.fence();
    }

    private static void assumedOrder(Communicator world, Window window, boolean fixed) {
        if (world.rank() > 0) {
            world.send(0, 0, longs(world.rank()));
            return;
        }
        for (int source = 1; source < RANKS; source++) {
            MemorySegment slot = window.local().asSlice(8L * source, 8);
            world.receive(fixed ? source : Communicator.ANY_SOURCE, 0, slot);
            assertThat(slot.get(JAVA_LONG, 0)).isEqualTo(source);
        }
    }

    private static void splitIncrement(Communicator world, Window window, boolean fixed) {
        window.fence();
        if (fixed) {
            window.accumulateLong(0, 0, 1, Op.SUM);
        } else {
            window.accumulateLong(0, 0, window.getAndAccumulateLong(0, 0, 0, Op.NO_OP) + 1, Op.REPLACE);
        }
        window.fence();
        assertThat(window.getLong(0, 0)).isEqualTo(world.size());
    }

    private static void lateInitialisation(Communicator world, Window window, boolean fixed) {
        window.local().set(JAVA_LONG, 0, 100);
        if (fixed) {
            world.barrier();
        }
        window.lock(0, SHARED);
        window.accumulateLong(0, 0, 1, Op.SUM);
        window.unlock(0);
        world.barrier();
        assertThat(window.local().get(JAVA_LONG, 0)).isEqualTo(world.rank() == 0 ? 100 + RANKS : 100);
    }
}
