package io.rma4j.behaviour;

import static io.rma4j.FenceHint.NO_PRECEDE;
import static io.rma4j.FenceHint.NO_SUCCEED;
import static io.rma4j.LockMode.SHARED;
import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.counting;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.local;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.previous;
import static io.rma4j.behaviour.Data.slice;
import static io.rma4j.behaviour.Data.store;
import static io.rma4j.behaviour.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.FenceHint;
import io.rma4j.Op;
import io.rma4j.Window;
import java.lang.foreign.MemorySegment;

class FenceTest {
    @Case(ranks = {1, 2, 3, 8})
    void everyRanksWritesAreThereWhenTheFenceReturns(Rig rig) {
        rig.run(rig.ranks() + 1, (world, window) -> {
            int size = world.size();
            assertSame(window.local(), zeros(size + 1));
            window.fence();
            for (int target = 0; target < size; target++) {
                window.putLong(target, world.rank(), 100L * target + world.rank());
                window.accumulateLong(target, size, world.rank() + 1, Op.SUM);
            }
            window.fence();
            assertSame(slice(window.local(), 0, size), counting(size, 100L * world.rank()));
            assertThat(local(window, size)).isEqualTo(size * (size + 1L) / 2);
        });
    }

    @Case
    void openingFenceHoldsBackEarlyAccumulate(Rig rig) {
        rig.run(2, (world, window) -> {
            FenceHint[][] hints = {{}, {NO_PRECEDE}};
            for (int slot = 0; slot < hints.length; slot++) {
                if (world.rank() == 1) {
                    rig.pause(world, 50);
                    store(window, slot, 5);
                }
                window.fence(hints[slot]);
                if (world.rank() == 0) {
                    window.accumulateLong(1, slot, 1, Op.SUM);
                }
                window.fence(NO_SUCCEED);
                assertThat(local(window, slot)).isEqualTo(world.rank() == 1 ? 6 : 0);
            }
        });
    }

    @Case(ranks = {2, 3, 8})
    void aLargePutCountsWhenItsLastByteLands(Rig rig) {
        rig.run(STREAMED, (world, window) -> {
            for (int round = 0; round < 3; round++) {
                window.fence();
                window.put(next(world), 0, counting(STREAMED, 10L * world.rank() + round));
                window.fence();
                assertSame(window.local(), counting(STREAMED, 10L * previous(world) + round));
            }
        });
    }

    @Case(ranks = 3)
    void aReadSeesWhatAThirdRankWroteInTheEpochBefore(Rig rig) {
        rig.run(STREAMED, (world, window) -> {
            window.fence();
            for (int round = 1; round <= rig.repeats(20); round++) {
                if (world.rank() == 0) {
                    window.put(1, 0, filled(STREAMED, round));
                }
                window.fence();
                if (world.rank() == 2) {
                    assertThat(window.getLong(1, STREAMED - 1)).isEqualTo(round);
                }
                window.fence();
            }
        });
    }

    @Case(ranks = 8)
    void aThousandFencesKeepTheirEpochsApart(Rig rig) {
        rig.run(2, (world, window) -> {
            window.fence();
            for (int round = 1; round <= rig.repeats(1_000); round++) {
                // The slots alternate, so that a fast rank's next put does not touch the one that is being read.
                window.putLong((world.rank() + round) % world.size(), round % 2, round);
                window.fence();
                assertThat(local(window, round % 2)).isEqualTo(round);
            }
        });
    }

    @Case(ranks = {2, 3})
    void aFastRanksLockEpochDoesNotUpsetTheFenceCount(Rig rig) {
        rig.run(2, (world, window) -> {
            int rounds = rig.repeats(100);
            for (int round = 1; round <= rounds; round++) {
                window.fence();
                window.accumulateLong(next(world), 0, 1, Op.SUM);
                window.fence();
                assertThat(local(window, 0)).isEqualTo(round);
                window.lock(next(world), SHARED);
                window.accumulateLong(next(world), 1, 1, Op.SUM);
                window.unlock(next(world));
            }
            world.barrier();
            assertLongs(window.local(), rounds, rounds);
        });
    }

    @Case
    void theTargetMayOverwriteWhatWasReadAsSoonAsItsFenceReturns(Rig rig) {
        int count = 100_000;
        rig.run(count, (world, window) -> {
            window.local().copyFrom(filled(count, 1));
            MemorySegment seen = zeros(count);
            window.fence();
            if (world.rank() == 0) {
                window.getAsync(1, 0, seen);
            }
            window.fence();
            store(window, count - 1, 2);
            assertSame(seen, filled(count, world.rank() == 0 ? 1 : 0));
        });
    }

    @Case(ranks = 3)
    void windowsFenceIndependently(Rig rig) {
        rig.run(1, (world, first) -> {
            try (Window second = rig.window(world, JAVA_LONG, 1)) {
                first.fence();
                second.fence();
                first.putLong(next(world), 0, 1);
                second.putLong(previous(world), 0, 2);
                second.fence();
                assertLongs(second.local(), 2);
                first.fence();
                assertLongs(first.local(), 1);
            }
        });
    }
}
