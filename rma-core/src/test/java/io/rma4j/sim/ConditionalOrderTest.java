package io.rma4j.sim;

import static io.rma4j.sim.PlantedBugs.longs;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.Communicator;
import io.rma4j.LockHint;
import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.RankBody;
import io.rma4j.Request;
import io.rma4j.Window;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Calls that may give up, or that finish later, order accesses only once they have succeeded. */
class ConditionalOrderTest {
    /** A way for rank 1 to wait for rank 0. If it does not {@code wait}, it only begins to, or gives up. */
    enum Handover {
        BARRIER_ASYNC {
            @Override
            Runnable run(Communicator world, Window other, boolean waits) {
                return awaitNowOrLater(world.barrierAsync(), waits);
            }
        },
        ALL_REDUCE_ASYNC {
            @Override
            Runnable run(Communicator world, Window other, boolean waits) {
                return awaitNowOrLater(world.allReduceAsync(JAVA_LONG, longs(1), longs(0), Op.SUM), waits);
            }
        },
        BROADCAST_ASYNC {
            @Override
            Runnable run(Communicator world, Window other, boolean waits) {
                return awaitNowOrLater(world.broadcastAsync(waits ? 0 : 1, longs(0)), true);
            }
        },
        REDUCER {
            @Override
            Runnable run(Communicator world, Window other, boolean waits) {
                world.reduce(waits ? 1 : 0, JAVA_LONG, longs(1), longs(0), (left, right) -> right.copyFrom(left));
                return () -> {};
            }
        },
        TIMED_AWAIT_OR_CANCEL {
            @Override
            Runnable run(Communicator world, Window other, boolean waits) {
                if (world.rank() == 0) {
                    world.send(1, 0, longs());
                } else {
                    Request receive = world.receiveAsync(0, waits ? 0 : 1, longs());
                    assertThat(receive.await(Duration.ofSeconds(1))).isEqualTo(waits);
                    assertThat(receive.cancel()).isEqualTo(!waits);
                }
                return () -> {};
            }
        },
        TRY_LOCK {
            @Override
            Runnable run(Communicator world, Window other, boolean waits) {
                if (world.rank() == 0) {
                    other.lock(0, LockMode.EXCLUSIVE);
                    other.unlock(0);
                    other.lock(0, waits ? LockMode.SHARED : LockMode.EXCLUSIVE);
                } else {
                    Simulator.compute(world, Duration.ofSeconds(1));
                    assertThat(other.tryLock(0, LockMode.SHARED, Duration.ofSeconds(1)))
                            .isEqualTo(waits);
                }
                return () -> {};
            }
        },
        TRY_AWAIT {
            @Override
            Runnable run(Communicator world, Window other, boolean waits) {
                if (world.rank() == 0) {
                    other.start(1);
                    Simulator.compute(world, Duration.ofMillis(2));
                    other.complete();
                } else {
                    other.post(0);
                    while (!other.tryAwait() && waits) {
                        Simulator.compute(world, Duration.ofMillis(1));
                    }
                }
                return () -> {};
            }
        };

        /** Returns what is left to do after rank 1's read. */
        abstract Runnable run(Communicator world, Window other, boolean waits);

        static Runnable awaitNowOrLater(Request request, boolean now) {
            if (now) {
                request.await();
            }
            return request::await;
        }
    }

    private static RankBody handOver(Handover handover, boolean waits) {
        return world -> {
            try (Window data = world.allocate(JAVA_LONG, 4);
                    Window other = world.allocate(JAVA_LONG, 1)) {
                data.lockAll(LockHint.NO_CHECK);
                if (world.rank() == 0) {
                    data.put(0, new long[] {3, 1, 3}, longs(5, 6, 7));
                    data.flush(0);
                }
                Runnable rest = handover.run(world, other, waits);
                if (world.rank() == 1) {
                    long[] values = new long[2];
                    data.getAsync(0, new long[] {0, 3}, longs(values)).await();
                    assertThat(values).containsExactly(0, 7);
                }
                rest.run();
                world.barrier();
            }
        };
    }

    @ParameterizedTest
    @EnumSource
    void callOrdersAccessesOnlyIfItWaited(Handover handover) {
        Simulator.of(2).explore(10, handOver(handover, true));
        assertThatThrownBy(() -> Simulator.of(2).seed(1).explore(1, handOver(handover, false)))
                .isInstanceOf(RaceException.class)
                .hasMessageContaining("elements [3, 4)");
    }

    @Test
    void resultOfAnAsyncCollectiveIsWithheldAndWatched() {
        assertThatThrownBy(() -> Simulator.of(2).run(world -> {
                    long[] sum = {0};
                    Request request = world.allReduceAsync(JAVA_LONG, longs(1), longs(sum), Op.SUM);
                    Simulator.compute(world, Duration.ofSeconds(1));
                    world.send(world.rank(), 0, longs(sum));
                    request.await();
                }))
                .isInstanceOf(RaceException.class)
                .hasMessageContainingAll("read a borrowed buffer", "allReduce", "send covers elements [0, 1)");
    }

    @Test
    void asyncCollectiveThatOneRankNeverStartsIsADeadlock() {
        assertThatThrownBy(() -> Simulator.of(2).run(world -> {
                    if (world.rank() == 0) {
                        world.barrierAsync().await();
                    } else {
                        world.receive(0, 0, longs());
                    }
                }))
                .isInstanceOf(DeadlockException.class)
                .hasMessageContainingAll("rank 0 waits for", "barrier", "ConditionalOrderTest.java:");
    }
}
