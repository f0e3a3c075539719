package io.rma4j.sim;

import static io.rma4j.Communicator.ANY_SOURCE;
import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.LockMode.SHARED;
import static io.rma4j.sim.PlantedBugs.longs;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rma4j.Communicator;
import io.rma4j.DynamicWindow;
import io.rma4j.FenceHint;
import io.rma4j.Op;
import io.rma4j.RankBody;
import io.rma4j.Request;
import io.rma4j.Window;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RaceCheckerTest {
    private static final int RANKS = 3;
    private static final int DATA = 1;
    private static final int FLAG = 0;

    /** A way for rank 0 to tell rank 1 that it has finished. Every rank calls it, with all locks held shared. */
    enum Handover {
        MESSAGE {
            @Override
            void run(Communicator world, Window flags) {
                if (world.rank() == 0) {
                    world.send(1, 0, longs());
                } else if (world.rank() == 1) {
                    world.receive(ANY_SOURCE, 0, longs());
                }
            }
        },
        RELAYED_REQUESTS {
            @Override
            void run(Communicator world, Window flags) {
                if (world.rank() > 0) {
                    Request.awaitAny(world.receiveAsync(ANY_SOURCE, 0, longs(0)));
                }
                if (world.rank() != 1) {
                    world.sendAsync((world.rank() + 2) % RANKS, 0, longs(1)).await();
                }
            }
        },
        PROBE {
            @Override
            void run(Communicator world, Window flags) {
                if (world.rank() == 0) {
                    world.send(1, 0, longs());
                } else if (world.rank() == 1) {
                    world.probe(0, 0);
                }
            }
        },
        SIGNAL {
            @Override
            void run(Communicator world, Window flags) {
                if (world.rank() == 0) {
                    flags.putSignal(1, DATA, longs(), FLAG, 1, Op.REPLACE);
                } else if (world.rank() == 1) {
                    flags.awaitLong(FLAG, flag -> flag == 1);
                }
            }
        },
        ATOMIC_FLAG {
            @Override
            void run(Communicator world, Window flags) {
                if (world.rank() == 0) {
                    flags.accumulateLong(2, FLAG, 1, Op.SUM);
                }
                while (world.rank() == 1 && flags.getAndAccumulateLong(2, FLAG, 0, Op.NO_OP) == 0) {
                    flags.sync();
                }
            }
        },
        CHAIN_OF_EXCHANGES {
            @Override
            void run(Communicator world, Window flags) {
                int turn = (RANKS - world.rank()) % RANKS;
                while (flags.compareAndExchangeLong(0, FLAG, turn, turn + 1L) != turn) {
                    flags.sync();
                }
            }
        },
        LOCK_OF_ANOTHER_WINDOW {
            @Override
            void run(Communicator world, Window flags) {
                flags.unlockAll();
                for (long flag = 0; flag == 0 && world.rank() < 2; ) {
                    flags.lock(2, world.rank() == 0 ? EXCLUSIVE : SHARED);
                    if (world.rank() == 0) {
                        flags.putLong(2, FLAG, 1);
                    }
                    flag = flags.getLong(2, FLAG);
                    flags.unlock(2);
                }
            }
        },
        FENCE_OF_ANOTHER_WINDOW {
            @Override
            void run(Communicator world, Window flags) {
                flags.unlockAll();
                flags.fence();
            }
        },
        POST_AND_START {
            @Override
            void run(Communicator world, Window flags) {
                flags.unlockAll();
                if (world.rank() == 0) {
                    flags.start(1);
                    flags.complete();
                } else if (world.rank() == 1) {
                    flags.post(0);
                    flags.await();
                }
            }
        },
        REDUCE {
            @Override
            void run(Communicator world, Window flags) {
                world.reduce(1, JAVA_LONG, longs(1), longs(0), Op.SUM);
            }
        },
        SCAN {
            @Override
            void run(Communicator world, Window flags) {
                world.scan(JAVA_LONG, longs(1), longs(0), Op.SUM);
            }
        },
        FREE {
            @Override
            void run(Communicator world, Window flags) {
                flags.free();
            }
        };

        abstract void run(Communicator world, Window flags);
    }

    /** Rank 0 writes to memory that rank 2 has attached, and rank 1 reads it after the handover. */
    private static RankBody handOver(Handover handover, boolean flushes) {
        return world -> {
            try (DynamicWindow data = world.dynamicWindow(JAVA_LONG);
                    Window flags = world.allocate(JAVA_LONG, 2)) {
                long index = world.allReduceLong(world.rank() == 2 ? data.attach(longs(0)) : 0, Op.SUM);
                data.lockAll();
                flags.lockAll();
                if (world.rank() == 0) {
                    data.putLong(2, index, 7);
                    if (flushes) {
                        data.flush(2);
                    }
                }
                handover.run(world, flags);
                if (world.rank() == 1) {
                    assertThat(data.getLong(2, index)).isEqualTo(7);
                }
                world.barrier();
            }
        };
    }

    @ParameterizedTest
    @EnumSource
    void flushedWriteThatIsHandedOverRaisesNothing(Handover handover) {
        Simulator.of(RANKS).explore(25, handOver(handover, true));
    }

    @ParameterizedTest
    @EnumSource
    void noHandoverCompletesAWrite(Handover handover) {
        assertThatThrownBy(() -> Simulator.of(RANKS).run(handOver(handover, false)))
                .isInstanceOf(RaceException.class);
    }

    private static void overlap(Communicator world) {
        try (Window window = world.allocate(JAVA_LONG, 8)) {
            window.fence();
            if (world.rank() == 0) {
                window.put(2, 0, new long[4]);
            } else if (world.rank() == 1) {
                window.get(2, 3, new long[2]);
            }
            window.fence();
        }
    }

    @Test
    void raceGivesBothRanksOperationsRangesAndLines() {
        String message = catchThrowable(() -> Simulator.of(RANKS).seed(5).run(RaceCheckerTest::overlap))
                .getMessage();

        assertThat(message)
                .contains("seed 5", "bytes [24, 32) of rank 2")
                .contains("rank 0: put to rank 2 covers elements [0, 4), at ")
                .contains("rank 1: get from rank 2 covers elements [3, 5), at ");
        assertThat(message.lines().skip(1).map(line -> line.substring(line.indexOf(", at "))))
                .hasSize(2)
                .doesNotHaveDuplicates()
                .allMatch(site -> site.matches(".*overlap\\(RaceCheckerTest.java:\\d+\\)"));
    }

    @Test
    void raceLateInALongRunStillNamesItsLines() {
        Throwable race = catchThrowable(() -> Simulator.of(RANKS).run(world -> {
            try (Window window = world.allocate(JAVA_LONG, 1)) {
                window.fence();
                // These are more calls than may keep their stacks.
                for (int i = 0; world.rank() == 0 && i < 5_000; i++) {
                    window.putLong(0, 0, i);
                }
                window.fence();
            }
            overlap(world);
        }));

        assertThat(race.getMessage().lines().skip(1))
                .hasSize(2)
                .allMatch(site -> site.matches(".*overlap\\(RaceCheckerTest.java:\\d+\\)"));
    }

    @Test
    void raceFailsTheRunEvenIfTheBodyCatchesIt() {
        assertThatThrownBy(() -> Simulator.of(RANKS).run(world -> {
                    var _ = catchThrowable(() -> overlap(world));
                }))
                .isInstanceOf(RaceException.class);
    }

    @Test
    void checkerCanBeTurnedOff() {
        Simulator.of(RANKS).checkRaces(false).explore(5, RaceCheckerTest::overlap);
    }

    @Test
    void refusedOperationRacesWithNothing() {
        Simulator.of(2).explore(10, world -> {
            try (Window window = world.allocate(JAVA_LONG, 2)) {
                window.fence();
                window.putLong(0, world.rank(), 1);
                assertThatThrownBy(() -> window.put(0, 0, new long[3])).isInstanceOf(IndexOutOfBoundsException.class);
                window.fence();
            }
        });
    }

    /** A call that throws on some ranks, which may all go on afterwards. */
    enum Refusal {
        WINDOW,
        ROOT,
        ASYNC_ROOT,
        FENCE;

        void run(Communicator world, DynamicWindow dynamic) {
            switch (this) {
                case WINDOW -> world.allocate(JAVA_LONG, world.rank() - 1).close();
                case ROOT -> {
                    // Only a rank that finds this one unfinished has to wait in the next.
                    var _ = world.barrierAsync();
                    world.broadcast(world.size(), longs(0));
                }
                case ASYNC_ROOT -> world.broadcastAsync(world.size(), longs(0)).await();
                case FENCE -> {
                    dynamic.fence();
                    if (world.rank() == 0) {
                        // Nothing is attached there.
                        dynamic.putLong(0, 1 << 20, 1);
                    }
                    dynamic.fence();
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void callsAfterARefusedOneStillOrderAccesses(Refusal refusal) {
        Simulator.of(2).explore(10, world -> {
            try (DynamicWindow dynamic = world.dynamicWindow(JAVA_LONG)) {
                long[] start = {dynamic.attach(longs(0))};
                world.broadcast(1, longs(start));
                Throwable refused = catchThrowable(() -> refusal.run(world, dynamic));
                assertThat(refused != null || world.rank() == 1).isTrue();
                for (int writer = 0; writer < 2; writer++) {
                    dynamic.fence();
                    if (world.rank() == writer) {
                        dynamic.putLong(1, start[0], writer);
                    }
                }
                dynamic.fence(FenceHint.NO_SUCCEED);
                dynamic.lockAll();
                for (int writer = 0; writer < 2; writer++) {
                    if (world.rank() == writer) {
                        dynamic.putLong(1, start[0], writer);
                        dynamic.flush(1);
                    }
                    world.barrier();
                }
                dynamic.unlockAll();
            }
        });
    }

    @Test
    void changedBufferNamesTheCallThatBorrowedIt() {
        assertThatExceptionOfType(RaceException.class)
                .isThrownBy(() -> Simulator.of(1).run(world -> {
                    long[] data = {1, 2};
                    Request send = world.sendAsync(0, 0, longs(data));
                    data[1] = 3;
                    world.receive(0, 0, longs(0, 0));
                    send.await();
                }))
                .withMessageContainingAll("rank 0 changed", "16 bytes", "sendAsync", "RaceCheckerTest.java:");
    }
}
