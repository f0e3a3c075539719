package io.rma4j.behaviour;

import static io.rma4j.Communicator.ANY_SOURCE;
import static io.rma4j.Communicator.ANY_TAG;
import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.previous;
import static io.rma4j.behaviour.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.Window;
import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.stream.IntStream;

class SplitsTest {
    @Case(ranks = 4)
    void pairsThatAllocateAtOnceSeeOnlyTheirOwnData(Rig rig) {
        rig.run(world -> {
            for (int round = 0; round < 3; round++) {
                try (Communicator pair = world.split(world.rank() / 2, 0);
                        Window window = rig.window(pair, JAVA_LONG, 1)) {
                    window.fence();
                    window.accumulateLong(next(pair), 0, 10 + world.rank(), Op.SUM);
                    window.fence();
                    assertLongs(window.local(), 10 + (world.rank() ^ 1));
                }
            }
        });
    }

    @Case(
            ranks = {1, 3, 8},
            windows = false)
    void ranksAreOrderedByKeyAndThenByRank(Rig rig) {
        rig.run(world -> {
            try (Communicator group =
                    world.split(world.rank() % 2 == 0 ? -7 : Integer.MAX_VALUE, -(world.rank() / 4))) {
                long[] expected = IntStream.range(0, world.size())
                        .filter(rank -> rank % 2 == world.rank() % 2)
                        .boxed()
                        .sorted(Comparator.comparingInt(rank -> -(rank / 4)))
                        .mapToLong(rank -> rank)
                        .toArray();
                MemorySegment members = zeros(group.size());
                group.allGather(longs(world.rank()), members);
                assertLongs(members, expected);
                assertThat(expected[group.rank()]).isEqualTo(world.rank());
            }
        });
    }

    @Case(ranks = 3, windows = false)
    void messagesStayInTheirCommunicatorAndUseItsNumbers(Rig rig) {
        rig.run(world -> {
            try (Communicator reversed = world.split(0, -world.rank())) {
                world.send(next(world), 0, longs(1));
                reversed.send(next(reversed), 0, longs(2));
                MemorySegment into = zeros(1);
                assertThat(reversed.receive(ANY_SOURCE, ANY_TAG, into).source()).isEqualTo(previous(reversed));
                assertLongs(into, 2);
                assertThat(world.receive(previous(world), ANY_TAG, into).source())
                        .isEqualTo(previous(world));
                assertLongs(into, 1);
            }
        });
    }

    @Case(ranks = 5)
    void groupsWithUnlikeHistoriesStillMakeWindowsTogether(Rig rig) {
        rig.run(world -> {
            try (Communicator half = world.split(world.rank() % 2, 0)) {
                for (int extra = 0; extra < 2 * (world.rank() % 2); extra++) {
                    rig.window(half, JAVA_LONG, 1).free();
                    half.split(0, 0).close();
                }
                try (Communicator reversed = world.split(0, -world.rank());
                        Communicator inner = reversed.split(reversed.rank() / 3, 0);
                        Window wide = rig.window(reversed, JAVA_LONG, 1);
                        Window narrow = rig.window(inner, JAVA_LONG, 1)) {
                    wide.lock(0, EXCLUSIVE);
                    wide.accumulateLong(0, 0, 1, Op.SUM);
                    wide.unlock(0);
                    narrow.fence();
                    narrow.accumulateLong(0, 0, 1, Op.SUM);
                    narrow.fence();
                    world.barrier();
                    assertLongs(wide.local(), world.rank() == 4 ? 5 : 0);
                    assertLongs(narrow.local(), inner.rank() == 0 ? inner.size() : 0);
                }
            }
        });
    }

    @Case
    void aWindowOutlivesTheGroupThatMadeIt(Rig rig) {
        rig.run(world -> {
            Communicator group = world.split(0, 0);
            try (Window window = rig.window(group, JAVA_LONG, 1)) {
                group.close();
                assertThatIllegalStateException().isThrownBy(group::barrier);
                window.fence();
                window.putLong(next(world), 0, 1);
                window.fence();
                assertLongs(window.local(), 1);
            }
        });
    }
}
