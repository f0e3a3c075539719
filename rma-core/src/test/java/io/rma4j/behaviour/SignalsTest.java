package io.rma4j.behaviour;

import static io.rma4j.LockMode.SHARED;
import static io.rma4j.behaviour.Data.NOTHING;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.counting;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.previous;
import static io.rma4j.behaviour.Data.slice;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.Op;
import java.util.List;

class SignalsTest {
    @Case(ranks = {1, 2, 3, 8})
    void whoeverSeesASignalSeesItsData(Rig rig) {
        for (Rig limits : List.of(rig, rig.cramped())) {
            limits.run(2 + 5_000, (world, window) -> {
                window.lockAll();
                for (int round = 1; round <= rig.repeats(30); round++) {
                    long wanted = round;
                    int count = round % 5 == 0 ? 5_000 : round - 1;
                    // There is no flush: a signal leaves at once.
                    window.putSignal(next(world), 2, counting(count, round), 0, round, Op.REPLACE);
                    assertThat(window.awaitLong(0, seen -> seen >= wanted)).isEqualTo(round);
                    assertSame(slice(window.local(), 2, count), counting(count, round));
                    window.putSignal(previous(world), 2, NOTHING, 1, 1, Op.SUM);
                    window.awaitLong(1, taken -> taken == wanted);
                }
                window.unlockAll();
            });
        }
    }

    @Case(ranks = {3, 8})
    void signalsFromManyRanksAddUp(Rig rig) {
        int block = 1_500;
        rig.run(1 + (long) block * rig.ranks(), (world, window) -> {
            long index = (long) block * world.rank();
            window.lock(0, SHARED);
            window.putSignal(0, 1 + index, counting(block, index), 0, 1, Op.SUM);
            if (world.rank() == 0) {
                window.awaitLong(0, arrived -> arrived == world.size());
                assertSame(window.local().asSlice(Long.BYTES), counting(block * world.size(), 0));
            }
            window.unlock(0);
        });
    }

    @Case
    void aWaitNeedsNoEpochAndWakesForAnyAtomic(Rig rig) {
        rig.run(1, (world, window) -> {
            List<Runnable> writes = List.of(
                    () -> window.accumulateLong(1, 0, 1, Op.SUM),
                    () -> window.compareAndExchangeLong(1, 0, 1, 2),
                    () -> window.accumulate(1, 0, longs(3), Op.REPLACE));
            for (int i = 0; i < writes.size(); i++) {
                long wanted = i + 1L;
                if (world.rank() == 0) {
                    rig.pause(world, 15);
                    window.lock(1, SHARED);
                    writes.get(i).run();
                    window.unlock(1);
                } else {
                    assertThat(window.awaitLong(0, seen -> seen == wanted)).isEqualTo(wanted);
                }
                world.barrier();
            }
        });
    }

    @Case(ranks = {1, 2})
    void aPredicateThatThrowsLeavesTheRankUsable(Rig rig) {
        rig.run(1, (world, window) -> {
            assertThatThrownBy(() -> window.awaitLong(0, seen -> 1 / seen > 0)).isInstanceOf(ArithmeticException.class);
            window.fence();
            window.putSignal(next(world), 0, NOTHING, 0, 4, Op.MAX);
            window.fence();
            assertLongs(window.local(), 4);
        });
    }
}
