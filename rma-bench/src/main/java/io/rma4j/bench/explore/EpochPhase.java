package io.rma4j.bench.explore;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.FenceHint;
import io.rma4j.LockHint;
import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.bench.explore.RemoteAccess.Sharing;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A few epochs of one style on one window. Each rank then compares its memory with the model, as soon as the library
 * promises that the writes are there.
 */
final class EpochPhase implements Phase {
    private enum Style {
        FENCE,
        POST_START,
        LOCK,
        LOCK_ALL
    }

    private final WindowModel model;
    private final Style style;
    private final List<Epoch> epochs = new ArrayList<>();
    private final long[][] expected;

    EpochPhase(WindowModel model, RandomChoices choices) {
        this.model = model;
        style = choices.among(Style.class);
        for (int left = choices.between(1, 3); left > 0; left--) {
            epochs.add(new Epoch(choices));
        }
        expected = model.snapshot();
    }

    @Override
    public void run(RankState rank) {
        RankState.OpenWindow open = rank.windows.get(model.number);
        switch (style) {
            case FENCE -> open.window().fence(FenceHint.NO_PRECEDE);
            case LOCK, LOCK_ALL -> rank.world.barrier();
            case POST_START -> {}
        }
        for (Epoch epoch : epochs) {
            epoch.run(rank, open);
        }
        Model.expect(
                "window " + model.number, expected[rank.rank], open.memory().toArray(JAVA_LONG));
    }

    @Override
    public String toString() {
        return style + " epochs on window " + model.number + ": " + epochs;
    }

    private record LocalStore(int rank, int index, long value) {}

    private final class Epoch {
        private final int ranks = model.cells.length;
        /** By origin. */
        private final List<List<RemoteAccess>> accesses = new ArrayList<>();

        private final List<LocalStore> stores = new ArrayList<>();
        /** By origin: a number whose bits choose among calls that must give the same result. */
        private final long[] variants;

        Epoch(RandomChoices choices) {
            variants = choices.longs(ranks);
            IntStream.range(0, ranks).forEach(_ -> accesses.add(new ArrayList<>()));
            for (int left = choices.between(1, 2), first = choices.below(WindowModel.REGIONS); left > 0; left--) {
                for (int target : choices.permutation(ranks)) {
                    if (choices.oneIn(2)) {
                        share(target, (first + left) % WindowModel.REGIONS, choices);
                    }
                }
            }
            for (int origin = 0; origin < ranks; origin++) {
                for (int target : targetsOf(origin)) {
                    model.cells[target][model.signalIndex()] += style == Style.LOCK && isExclusive(origin) ? 1 : 0;
                }
            }
        }

        private void share(int target, int region, RandomChoices choices) {
            if (choices.oneIn(6)) {
                int index = region * model.regionLength + choices.below(model.regionLength);
                model.cells[target][index] = choices.longs(1)[0];
                stores.add(new LocalStore(target, index, model.cells[target][index]));
                return;
            }
            Sharing sharing = choices.oneIn(2) ? Sharing.ONE_ORIGIN : choices.among(Sharing.class);
            Op op = choices.among(Model.COMMUTING);
            int owner = choices.below(ranks);
            for (int left = choices.between(1, 4); left > 0; left--) {
                accesses.get(sharing == Sharing.ONE_ORIGIN ? owner : choices.below(ranks))
                        .add(new RemoteAccess(model, target, region, sharing, op, choices));
            }
        }

        private boolean has(int origin, int variant) {
            return (variants[origin] >>> variant & 1) != 0;
        }

        private boolean isExclusive(int origin) {
            return has(origin, 0);
        }

        private int[] targetsOf(int origin) {
            return accesses.get(origin).stream()
                    .mapToInt(access -> access.target)
                    .distinct()
                    .toArray();
        }

        void run(RankState rank, RankState.OpenWindow open) {
            Window window = open.window();
            int me = rank.rank;
            // Other styles order all earlier accesses before this. With post and start, only this rank's await does.
            for (LocalStore store : stores) {
                if (store.rank() == me) {
                    open.memory().setAtIndex(JAVA_LONG, store.index(), store.value());
                }
            }
            switch (style) {
                case FENCE -> {
                    issue(rank, open);
                    window.fence();
                }
                case POST_START -> postAndStart(rank, open);
                case LOCK -> {
                    for (int target : targetsOf(me)) {
                        lockOne(rank, open, target);
                    }
                    rank.world.barrier();
                }
                case LOCK_ALL -> {
                    window.lockAll(has(me, 1) ? new LockHint[] {LockHint.NO_CHECK} : new LockHint[0]);
                    issue(rank, open);
                    if (has(me, 2)) {
                        window.flushAll();
                        rank.world.barrier();
                        window.unlockAll();
                    } else {
                        window.unlockAll();
                        rank.world.barrier();
                    }
                }
            }
            rank.finishRequests(/* covered= */ true);
        }

        private void issue(RankState rank, RankState.OpenWindow open) {
            accesses.get(rank.rank).forEach(access -> access.issue(rank, open));
            if (has(rank.rank, 3)) {
                rank.finishRequests(/* covered= */ false);
            }
        }

        private void postAndStart(RankState rank, RankState.OpenWindow open) {
            Window window = open.window();
            window.post(IntStream.range(0, ranks)
                    .filter(origin -> IntStream.of(targetsOf(origin)).anyMatch(target -> target == rank.rank))
                    .toArray());
            window.start(targetsOf(rank.rank));
            issue(rank, open);
            window.complete();
            if (!has(rank.rank, 1) || !window.tryAwait()) {
                window.await();
            }
        }

        private void lockOne(RankState rank, RankState.OpenWindow open, int target) {
            Window window = open.window();
            LockMode mode = isExclusive(rank.rank) ? LockMode.EXCLUSIVE : LockMode.SHARED;
            Duration limit = Duration.ofNanos(has(rank.rank, 2) ? 0 : 3_000);
            if (!has(rank.rank, 1) || !window.tryLock(target, mode, limit)) {
                window.lock(target, mode);
            }
            for (RemoteAccess access : accesses.get(rank.rank)) {
                if (access.target == target) {
                    access.issue(rank, open);
                }
            }
            if (mode == LockMode.EXCLUSIVE) {
                // Only the lock makes this increment atomic.
                long counter = open.starts().get(target) + model.signalIndex();
                window.put(target, counter, MemorySegment.ofArray(new long[] {window.getLong(target, counter) + 1}));
            }
            window.unlock(target);
        }

        @Override
        public String toString() {
            return "\n    by origin " + accesses + (stores.isEmpty() ? "" : " and " + stores);
        }
    }
}
