package io.rma4j.sim;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rma4j.Communicator;
import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.RankBody;
import io.rma4j.Request;
import io.rma4j.Window;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;

/**
 * Every pair of put, get, accumulate, load and store, on the origin's buffer or on the target's window, in each kind of
 * epoch, made by one thread or by two. Each row is a program that lacks one step, and its twin that has it. A pair that
 * does not conflict, such as two gets from a window, is correct either way.
 */
final class RaceTable {
    private static final int RANKS = 3;
    private static final int TARGET = 2;

    /** The most seeds within which a race must be found. */
    private static final int SEEDS_TO_FIND = 40;

    private static final int SEEDS_TO_PASS = Integer.getInteger("rma4j.rounds", 2);

    enum Step {
        PUT,
        GET,
        ACCUMULATE,
        LOAD,
        STORE;

        boolean isLocal() {
            return this == LOAD || this == STORE;
        }
    }

    enum Place {
        ORIGIN,
        TARGET
    }

    enum Epoch {
        FENCE,
        POST_AND_START,
        LOCK,
        LOCK_ALL;

        void open(Communicator world, Window window) {
            switch (this) {
                case FENCE -> window.fence();
                case POST_AND_START -> {
                    if (world.rank() == TARGET) {
                        window.post(0, 1, TARGET);
                    }
                    window.start(TARGET);
                }
                case LOCK -> window.lock(TARGET, LockMode.SHARED);
                case LOCK_ALL -> window.lockAll();
            }
        }

        void close(Communicator world, Window window) {
            switch (this) {
                case FENCE -> window.fence();
                case POST_AND_START -> {
                    window.complete();
                    if (world.rank() == TARGET) {
                        window.await();
                    }
                }
                case LOCK -> window.unlock(TARGET);
                case LOCK_ALL -> window.unlockAll();
            }
        }

        /** Completes the operations so far, and leaves an epoch open. */
        void complete(Communicator world, Window window) {
            if (this == LOCK_ALL) {
                window.flush(TARGET);
            } else if (this == FENCE) {
                window.fence();
            } else {
                close(world, window);
                open(world, window);
            }
        }
    }

    record Row(Step first, Step second, Place place, Epoch epoch, boolean twoThreads) {
        boolean isRacy() {
            if (place == Place.TARGET) {
                boolean conflict = writesWindow(first) || writesWindow(second);
                boolean bothAtomic = first == Step.ACCUMULATE && second == Step.ACCUMULATE;
                return conflict && !bothAtomic && (twoThreads || !first.isLocal() || !second.isLocal());
            }
            return (writesBuffer(first) || writesBuffer(second)) && (twoThreads || !first.isLocal());
        }

        /** Without the agent no load is seen, nor which thread made a store. */
        boolean needsAgent() {
            return first == Step.LOAD || second == Step.LOAD || (twoThreads && (first.isLocal() || second.isLocal()));
        }

        RankBody body(boolean corrected) {
            return world -> {
                try (Window window = world.allocate(JAVA_LONG, 2)) {
                    new Program(this, corrected, world, window).run();
                }
            };
        }

        private static boolean writesWindow(Step step) {
            return step != Step.GET && step != Step.LOAD;
        }

        private static boolean writesBuffer(Step step) {
            return step == Step.GET || step == Step.STORE;
        }
    }

    private static final class Program {
        private final Row row;
        private final boolean corrected;
        private final Communicator world;
        private final Window window;
        private final long[] sharedBuffer = {7};

        Program(Row row, boolean corrected, Communicator world, Window window) {
            this.row = row;
            this.corrected = corrected;
            this.world = world;
            this.window = window;
        }

        void run() throws Exception {
            row.epoch.open(world, window);
            if (row.twoThreads) {
                inTwoThreads();
            } else {
                inOneThread();
            }
            row.epoch.close(world, window);
        }

        /** An operation lacks its completion, and a load or store at the target lacks the barrier after it. */
        private void inOneThread() {
            make(row.first, 0);
            if (corrected && !row.first.isLocal()) {
                row.epoch.complete(world, window);
            }
            if (corrected || !row.first.isLocal()) {
                world.barrier();
            }
            make(row.second, 1);
        }

        /** The first thread is not joined, nor its operation completed, before the second starts. */
        private void inTwoThreads() throws Exception {
            FutureTask<?> first = start(row.first, 0, Thread.ofPlatform());
            if (corrected) {
                first.get();
                row.epoch.complete(world, window);
            }
            FutureTask<?> second = start(row.second, 1, Thread.ofVirtual());
            first.get();
            second.get();
        }

        private FutureTask<?> start(Step step, int turn, Thread.Builder kind) {
            FutureTask<?> task = new FutureTask<>(() -> make(step, turn), null);
            if (world.rank() == maker(step, turn)) {
                kind.start(task);
            } else {
                task.run();
            }
            return task;
        }

        private int maker(Step step, int turn) {
            if (row.place == Place.ORIGIN) {
                return 0;
            }
            if (row.twoThreads) {
                return row.first.isLocal() || row.second.isLocal() ? TARGET : 0;
            }
            return step.isLocal() ? TARGET : turn;
        }

        /** At the origin the two steps share a buffer, and at the target they share an element. */
        private void make(Step step, int turn) {
            if (world.rank() != maker(step, turn)) {
                return;
            }
            boolean atOrigin = row.place == Place.ORIGIN;
            MemorySegment buffer = MemorySegment.ofArray(atOrigin ? sharedBuffer : new long[] {20L + turn});
            int index = atOrigin ? turn : 0;
            Request request = switch (step) {
                case PUT -> window.putAsync(TARGET, index, buffer);
                case GET -> window.getAsync(TARGET, index, buffer);
                case ACCUMULATE -> window.accumulateAsync(TARGET, index, buffer, Op.SUM);
                case LOAD -> {
                    assertThat(atOrigin ? sharedBuffer[0] : window.local().get(JAVA_LONG, 0))
                            .isNotNegative();
                    yield null;
                }
                case STORE -> {
                    if (atOrigin) {
                        sharedBuffer[0] = 100L + turn;
                    } else {
                        window.local().set(JAVA_LONG, 0, 100L + turn);
                    }
                    yield null;
                }
            };
            if (request != null && row.twoThreads) {
                request.await();
            }
        }
    }

    private RaceTable() {}

    static List<Row> rows() {
        List<Row> rows = new ArrayList<>();
        for (Step first : Step.values()) {
            for (Step second : Step.values()) {
                for (Place place : Place.values()) {
                    // A buffer that is only loaded and stored is none of the library's.
                    if (place == Place.TARGET || !first.isLocal() || !second.isLocal()) {
                        for (Epoch epoch : Epoch.values()) {
                            rows.add(new Row(first, second, place, epoch, false));
                            rows.add(new Row(first, second, place, epoch, true));
                        }
                    }
                }
            }
        }
        return rows;
    }

    /** Checks one row, and returns whether it has a race that was reported. */
    static boolean check(Row row, boolean withAgent) {
        Simulator simulator =
                Simulator.of(RANKS).seed(Math.floorMod(row.toString().hashCode(), 1_000_000));
        simulator.explore(SEEDS_TO_PASS, row.body(true));
        if (!row.isRacy()) {
            simulator.explore(SEEDS_TO_PASS, row.body(false));
        }
        if (!row.isRacy() || (row.needsAgent() && !withAgent)) {
            return false;
        }
        Throwable found = catchThrowable(() -> simulator.explore(SEEDS_TO_FIND, row.body(false)));
        assertThat(found).as("the race of %s", row).isInstanceOf(RaceException.class);
        assertThat(found.getMessage().lines())
                .satisfiesExactly(
                        cause -> assertThat(cause).matches("race with seed \\d+.*; an? .* must .*:"),
                        RaceTable::namesAnAccess,
                        RaceTable::namesAnAccess);
        return true;
    }

    private static void namesAnAccess(String line) {
        assertThat(line).matches(" +rank \\d: .* elements \\[0, 1\\), at .*\\(RaceTable.java:\\d+\\)");
    }
}
