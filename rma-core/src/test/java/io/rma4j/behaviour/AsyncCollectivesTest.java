package io.rma4j.behaviour;

import static io.rma4j.behaviour.Data.NOTHING;
import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.noise;
import static io.rma4j.behaviour.Data.zeros;
import static io.rma4j.behaviour.Need.OWN_JOB;
import static io.rma4j.behaviour.Need.REAL_THREADS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.Request;
import io.rma4j.RmaException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Collectives that do not block. */
class AsyncCollectivesTest {
    @Case(
            ranks = {1, 2, 3, 6},
            windows = false)
    void resultsEqualTheBlockingOnesInWhateverOrderTheyAreAwaited(Rig rig) {
        rig.run(world -> {
            try (Communicator group = world.split(0, -world.rank())) {
                for (int count : new int[] {0, 1, 300, rig.repeats(9_001)}) {
                    compareWithBlocking(group, count);
                }
            }
        });
    }

    private static void compareWithBlocking(Communicator group, int count) {
        var random = new Random(group.rank());
        MemorySegment reals = MemorySegment.ofArray(random.doubles(count)
                .map(value -> Math.scalb(value - 0.5, random.nextInt(40)))
                .toArray());
        MemorySegment parts = noise(8 * count * group.size(), group.rank());
        MemorySegment sum = zeros(count);
        MemorySegment inPlace = zeros(count).copyFrom(reals);
        MemorySegment spread = zeros(count).copyFrom(reals);
        MemorySegment gathered = zeros(count * group.size());
        MemorySegment exchanged = zeros(count * group.size());
        var requests = new ArrayList<Request>();
        requests.add(group.allReduceAsync(JAVA_DOUBLE, reals, sum, Op.SUM));
        requests.add(group.broadcastAsync(group.size() - 1, spread));
        assertThat(group.allReduceInt(1, Op.SUM)).isEqualTo(group.size());
        requests.add(group.allGatherAsync(reals, gathered));
        requests.add(group.barrierAsync());
        requests.add(group.allToAllAsync(parts, exchanged));
        requests.add(group.allReduceAsync(JAVA_DOUBLE, inPlace, inPlace, Op.SUM));
        Collections.shuffle(requests, random);
        requests.forEach(Request::await);

        MemorySegment expected = zeros(count);
        group.allReduce(JAVA_DOUBLE, reals, expected, Op.SUM);
        assertSame("allReduceAsync", sum, expected);
        assertSame("allReduceAsync in place", inPlace, expected);
        group.broadcast(group.size() - 1, expected.copyFrom(reals));
        assertSame("broadcastAsync", spread, expected);
        expected = zeros(count * group.size());
        group.allGather(reals, expected);
        assertSame("allGatherAsync", gathered, expected);
        group.allToAll(parts, expected);
        assertSame("allToAllAsync", exchanged, expected);
    }

    @Case(
            ranks = 5,
            windows = false,
            needs = {OWN_JOB, REAL_THREADS})
    void theyAdvanceWithNoCallFromTheRank(Rig rig) {
        var finished = new CountDownLatch(1);
        rig.run(world -> {
            MemorySegment data = filled(STREAMED, world.rank());
            Request first = world.allReduceAsync(JAVA_LONG, data, data, Op.SUM);
            Request second = world.barrierAsync();
            if (world.rank() == 0) {
                second.await();
                finished.countDown();
            }
            assertThat(finished.await(1, TimeUnit.MINUTES)).isTrue();
            first.await();
            second.await();
            assertSame(data, filled(STREAMED, 10));
        });
    }

    @Case(windows = false)
    void aThousandAndTwentyFourMayBeOpenAndOneMoreIsRefused(Rig rig) {
        rig.run(world -> {
            var requests = new ArrayList<Request>();
            var sums = new ArrayList<MemorySegment>();
            if (world.rank() == 1) {
                world.receive(0, 0, NOTHING);
            }
            for (int i = 0; i < 1024; i++) {
                sums.add(longs(i));
                requests.add(world.allReduceAsync(JAVA_LONG, sums.get(i), sums.get(i), Op.SUM));
            }
            if (world.rank() == 0) {
                assertThatThrownBy(world::barrierAsync)
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContaining("1024");
                assertThat(requests.getFirst().isDone()).isFalse();
                world.send(1, 0, NOTHING);
            }
            for (int i = 1023; i >= 0; i--) {
                requests.get(i).await();
                assertLongs(sums.get(i), 2L * i);
            }
            world.barrierAsync().await();
        });
    }

    @Case(windows = false)
    void badArgumentsAreRefusedAtOnceAndLeaveTheOpenOnesAlone(Rig rig) {
        rig.run(world -> {
            MemorySegment sum = longs(1);
            Request open = world.allReduceAsync(JAVA_LONG, sum, sum, Op.SUM);
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment confined = arena.allocate(JAVA_LONG, 2);
                Operations.assertAllThrow(
                        IllegalArgumentException.class,
                        List.of(
                                () -> world.broadcastAsync(0, confined),
                                () -> world.broadcastAsync(2, zeros(1)),
                                () -> world.allReduceAsync(JAVA_LONG, confined, zeros(2), Op.SUM),
                                () -> world.allReduceAsync(JAVA_LONG, zeros(1), zeros(1), Op.REPLACE),
                                () -> world.allGatherAsync(zeros(1), confined),
                                () -> world.allToAllAsync(zeros(2), zeros(4))));
            }
            world.barrierAsync().await();
            open.await();
            assertLongs(sum, 2);
        });
    }

    @Case(
            ranks = {2, 4},
            windows = false)
    void ranksThatStartDifferentOnesAllGetAnErrorThatNamesBoth(Rig rig) {
        rig.run(world -> {
            try (Communicator group = world.split(0, 0)) {
                assertThatThrownBy(() -> (group.rank() == 1
                                        ? group.barrierAsync()
                                        : group.allReduceAsync(JAVA_LONG, zeros(1), zeros(1), Op.SUM))
                                .await())
                        .isInstanceOf(RmaException.class)
                        .hasMessageContainingAll("barrierAsync", "allReduceAsync (SUM of long");
                assertThatThrownBy(() -> group.barrierAsync().await()).isInstanceOf(RmaException.class);
            }
        });
    }

    /** It takes a second, and so runs on one transport. */
    @Test
    void aDisagreementThatSendsNoDataEndsAFutureThatNobodyAwaits() {
        new Threads("local").job(2).run(world -> {
            try (Communicator group = world.split(0, 0)) {
                var future = group.broadcastAsync(1 - group.rank(), zeros(1)).toCompletableFuture();
                assertThatThrownBy(() -> future.get(1, TimeUnit.MINUTES))
                        .cause()
                        .isInstanceOf(RmaException.class)
                        .hasMessageContainingAll("root 0", "root 1");
            }
        });
    }

    @Case(windows = false)
    void closingEndsTheOpenOnesHereAndAtTheOtherRanks(Rig rig) {
        rig.run(world -> {
            Communicator group = world.split(0, 0);
            if (world.rank() == 0) {
                MemorySegment data = zeros(1);
                List<Request> open = List.of(group.broadcastAsync(1, data), group.barrierAsync());
                group.close();
                world.barrier();
                world.barrier();
                open.forEach(request -> assertThatThrownBy(request::await).isInstanceOf(IllegalStateException.class));
                assertLongs(data, 0);
            } else {
                world.barrier();
                assertThatThrownBy(() -> {
                            group.broadcastAsync(1, longs(7));
                            group.barrierAsync().await();
                        })
                        .isInstanceOf(RankFailedException.class);
                group.close();
                world.barrier();
            }
        });
    }

    @Case(windows = false, needs = OWN_JOB)
    void aFailureEndsTheWait(Rig rig) {
        var cause = new IllegalStateException("no more input");
        assertThatThrownBy(() -> rig.run(world -> {
                    if (world.rank() == 1) {
                        world.receive(0, 0, NOTHING);
                        throw cause;
                    }
                    Request request = world.barrierAsync();
                    world.send(1, 0, NOTHING);
                    request.await();
                }))
                .isInstanceOf(RankFailedException.class)
                .hasCause(cause);
    }
}
