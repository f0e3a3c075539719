package io.rma4j.behaviour;

import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.counting;
import static io.rma4j.behaviour.Data.everyRank;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.previous;
import static io.rma4j.behaviour.Data.store;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.EpochException;
import io.rma4j.Op;
import java.util.SplittableRandom;

class PostStartTest {
    @Case
    void eachRoundReadsWhatWasStoredBeforeItsPost(Rig rig) {
        rig.run(1, (world, window) -> {
            int other = next(world);
            var random = new SplittableRandom(2);
            for (int round = 0; round < rig.repeats(1_000); round++) {
                if (world.rank() == 1 && random.nextInt(50) == 0) {
                    rig.pause(world, 1);
                }
                store(window, 0, round);
                window.post(other);
                window.start(other);
                long seen = window.getLong(other, 0);
                window.complete();
                window.await();
                assertThat(seen).isEqualTo(round);
            }
        });
    }

    @Case(ranks = {1, 2})
    void emptyGroupsReturnAtOnceAndASecondCompleteThrows(Rig rig) {
        rig.run(1, (world, window) -> {
            if (world.rank() == 0) {
                window.post();
                window.start();
                window.complete();
                assertThatThrownBy(window::complete).isInstanceOf(EpochException.class);
                window.await();
                assertThatThrownBy(window::await).isInstanceOf(EpochException.class);
            }
            world.barrier();
        });
    }

    @Case(ranks = {1, 2, 3, 8})
    void awaitReturnsWithEveryOriginsWrites(Rig rig) {
        int block = 2_003;
        rig.run((long) block * rig.ranks(), (world, window) -> {
            for (int round = 0; round < 3; round++) {
                window.post(everyRank(world));
                window.start(everyRank(world));
                for (int target : everyRank(world)) {
                    long index = (long) block * world.rank();
                    window.put(target, index, counting(block, index + round));
                }
                window.complete();
                window.await();
                assertSame(window.local(), counting(block * world.size(), round));
            }
        });
    }

    @Case
    void aWriteWaitsForALatePost(Rig rig) {
        rig.run(1, (world, window) -> {
            if (world.rank() == 0) {
                window.start(1);
                window.accumulateLong(1, 0, 1, Op.SUM);
                window.complete();
            } else {
                rig.pause(world, 30);
                store(window, 0, 5);
                window.post(0);
                window.await();
                assertLongs(window.local(), 6);
            }
        });
    }

    @Case(ranks = 3)
    void anEarlyPostIsKeptForTheStartThatNamesIt(Rig rig) {
        rig.run(1, (world, window) -> {
            if (world.rank() == 0) {
                for (int target = 1; target <= 2; target++) {
                    window.start(target);
                    assertThat(window.getLong(target, 0)).isEqualTo(target);
                    window.complete();
                }
            } else {
                rig.pause(world, world.rank() == 1 ? 30 : 0);
                store(window, 0, world.rank());
                window.post(0);
                window.await();
            }
        });
    }

    @Case
    void postAndCompleteNeedNoFurtherCallFromTheOtherSide(Rig rig) {
        rig.run(STREAMED, (world, window) -> {
            if (world.rank() == 1) {
                window.post(0);
            }
            world.barrier();
            if (world.rank() == 0) {
                window.start(1);
                window.put(1, 0, counting(STREAMED, 1));
                window.complete();
            }
            world.barrier();
            if (world.rank() == 1) {
                window.await();
                assertSame(window.local(), counting(STREAMED, 1));
            }
        });
    }

    @Case
    void anEpochWithNoOperationStillMatches(Rig rig) {
        rig.run(1, (world, window) -> {
            for (int round = 0; round < 10; round++) {
                window.post(previous(world));
                window.start(next(world));
                if (round % 3 == 0) {
                    window.accumulateLong(next(world), 0, 1, Op.SUM);
                }
                window.complete();
                window.await();
                assertLongs(window.local(), round / 3 + 1);
            }
        });
    }
}
