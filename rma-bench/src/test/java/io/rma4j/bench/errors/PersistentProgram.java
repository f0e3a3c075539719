package io.rma4j.bench.errors;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.EpochException;
import io.rma4j.LockMode;
import io.rma4j.Mailbox;
import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import io.rma4j.job.Job;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Two ranks that catch every error and go on. An add that threw may or may not have happened. Any other call is made
 * again, so it must have had no effect or refuse to be repeated, unless the job has failed. A wrong result is an {@link AssertionError}.
 */
public final class PersistentProgram implements Consumer<String> {
    private static final int STREAMED = 3_000;
    private static final int LARGE = 20_000;

    @Override
    public void accept(String transport) {
        // For each rank and window, the adds that have returned, and then those that were begun.
        AtomicIntegerArray counts = new AtomicIntegerArray(8);
        long[][] exposed = new long[2][STREAMED];
        Datatype everyOther = Datatype.vector(4, 1, 2, Datatype.of(JAVA_LONG));
        try {
            Job.inJvm(2)
                    .transport(transport)
                    .set("rma.name", "injected")
                    .timeout(Duration.ofSeconds(Long.getLong("errors.timeout", 30)))
                    .run(world -> new Part(world, counts, everyOther).play(exposed));
        } finally {
            // Also in a job that has failed, nothing may happen twice.
            for (int rank = 0; rank < 2; rank++) {
                check(exposed[1 - rank][0] <= counts.get(4 * rank + 1), "an add happened twice");
            }
        }
    }

    private static void check(boolean holds, String problem) {
        if (!holds) {
            throw new AssertionError(problem);
        }
    }

    private static final class Part {
        private final Communicator world;
        private final AtomicIntegerArray counts;
        private final Datatype everyOther;
        private final int rank;
        private final int other;

        Part(Communicator world, AtomicIntegerArray counts, Datatype everyOther) {
            this.world = world;
            this.counts = counts;
            this.everyOther = everyOther;
            this.rank = get(world::rank);
            this.other = 1 - rank;
        }

        void play(long[][] exposed) {
            run(world::barrier);
            Injector.arm();
            Window first = get(() -> world.expose(JAVA_LONG, MemorySegment.ofArray(exposed[rank])));
            Window second = get(() -> world.allocate(JAVA_LONG, STREAMED));
            useEveryEpoch(first, 0);
            useEveryEpoch(second, 2);
            exchangeMessages();
            useMailbox();
            callCollectives();
            run(first::free);
            run(second::close);
        }

        private void useEveryEpoch(Window window, int slot) {
            int at = 4 * rank + slot;
            run(window::fence);
            add(at, () -> window.accumulateLong(other, 0, 1, Op.SUM));
            add(at, () -> window.accumulate(other, 0, filled(STREAMED, 1), Op.SUM));
            run(window::fence);
            epoch(() -> window.lock(other, LockMode.EXCLUSIVE));
            add(at, () -> window.getAndAccumulateLong(other, 0, 1, Op.SUM));
            add(at, () -> window.accumulate(other, 0, everyOther, filled(4, 1), Op.SUM));
            run(() -> window.put(other, 8, filled(4, 7)));
            run(() -> window.flush(other));
            MemorySegment seen = filled(4, 0);
            Request read = get(() -> window.getAsync(other, 8, seen));
            run(() -> read.toCompletableFuture().join());
            check(seen.mismatch(filled(4, 7)) < 0, "a get missed a put");
            epoch(() -> window.unlock(other));
            run(world::barrier);
            epoch(() -> window.post(other));
            epoch(() -> window.start(other));
            add(at, () -> window.accumulateLong(other, 0, 1, Op.SUM));
            epoch(window::complete);
            epoch(window::await);
            run(world::barrier);
            epoch(window::lockAll);
            long sum = get(() -> window.getLong(other, 0));
            epoch(window::unlockAll);
            check(sum >= counts.get(at) && sum <= counts.get(at + 1), "the adds came to " + sum + ": " + counts);
        }

        private void exchangeMessages() {
            for (int count : new int[] {1, STREAMED, LARGE}) {
                MemorySegment into = filled(count, 0);
                Request send = get(() -> world.sendAsync(other, 0, filled(count, count)));
                run(() -> world.receive(other, 0, into));
                run(send::await);
                check(into.mismatch(filled(count, count)) < 0, "a message was lost or came twice");
                run(() -> world.sendReceive(other, 0, filled(count, -1), other, 0, into));
                check(into.mismatch(filled(count, -1)) < 0, "an exchange was lost or came twice");
            }
        }

        private void useMailbox() {
            long[] handled = {0};
            Mailbox box = get(() -> world.mailbox((_, _, _, _, _) -> handled[0]++));
            for (int i = 0; i < 3; i++) {
                run(() -> box.send(other, 1, 2));
            }
            run(box::drain);
            check(handled[0] == 3, "a mailbox handled " + handled[0] + " of 3 messages");
            run(box::close);
        }

        private void callCollectives() {
            // Enough for ranks on one host to move to shared memory.
            for (long round = 0; round < 18; round++) {
                long mine = round + rank;
                check(get(() -> world.allReduceLong(mine, Op.SUM)) == 2 * round + 1, "a sum is wrong");
            }
            MemorySegment sums = filled(STREAMED, 0);
            run(() -> world.allReduce(JAVA_LONG, filled(STREAMED, 1), sums, Op.SUM));
            check(sums.mismatch(filled(STREAMED, 2)) < 0, "a long sum is wrong");
            run(get(world::barrierAsync)::await);
            Communicator part = get(() -> world.split(0, other));
            run(part::barrier);
            run(part::close);
        }

        private void add(int at, Runnable operation) {
            counts.incrementAndGet(at + 1);
            try {
                operation.run();
                counts.incrementAndGet(at);
            } catch (VirtualMachineError _) {
                // It has happened once or not at all.
            }
        }

        private static void epoch(Runnable call) {
            try {
                call.run();
            } catch (VirtualMachineError _) {
                try {
                    run(call);
                } catch (EpochException _) {
                    // The first call had taken effect.
                }
            }
        }

        private static void run(Runnable call) {
            get(() -> {
                call.run();
                return true;
            });
        }

        private static <T> T get(Supplier<T> call) {
            while (true) {
                try {
                    return call.get();
                } catch (VirtualMachineError _) {
                    // The next try succeeds, or says that the job has failed.
                }
            }
        }

        private static MemorySegment filled(int count, long value) {
            long[] values = new long[count];
            Arrays.fill(values, value);
            return MemorySegment.ofArray(values);
        }
    }
}
