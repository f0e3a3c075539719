package io.rma4j.internal.window;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.Request;
import io.rma4j.Window;
import io.rma4j.internal.local.LocalProvider;
import io.rma4j.internal.runtime.OwnTransport;
import io.rma4j.job.Job;
import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import io.rma4j.transport.TransportProvider;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Finding a cycle of waits takes seconds, so this runs on one transport only. */
class FreeWaitTest {
    @Test
    void anAssertionBeforeAFreeIsReportedThoughTheOthersWaitInABarrier() {
        assertReported();
    }

    /** Ranks say every second that they still wait, and here a token takes longer than that to go round. */
    @Test
    void itIsReportedAlsoWhereInspectingTheThreadsIsSlow() throws InterruptedException {
        CompletableFuture<Void> over = new CompletableFuture<>();
        Thread slowToInspect = new Thread(over::join) {
            @Override
            public State getState() {
                LockSupport.parkNanos(Duration.ofMillis(1100).toNanos());
                return super.getState();
            }
        };
        slowToInspect.setDaemon(true);
        slowToInspect.start();
        try {
            assertReported();
        } finally {
            over.complete(null);
            slowToInspect.join();
        }
    }

    @Test
    void ranksThatFreeTwoWindowsInOppositeOrdersFailTheJob() {
        assertThatExceptionOfType(RankFailedException.class)
                .isThrownBy(() -> Job.inJvm(2).timeout(Duration.ofMinutes(1)).run(world -> {
                    List<Window> windows = List.of(world.allocate(JAVA_LONG, 1), world.allocate(JAVA_LONG, 1));
                    windows.get(world.rank()).free();
                    windows.get(1 - world.rank()).free();
                }))
                .withMessageContainingAll(
                        "rank 0 waits for rank 1 in Window.free", "rank 1 waits for rank 0 in Window.free");
    }

    /** Rank 0 waits for rank 1, which waits for rank 2, which waits for rank 0. */
    @Test
    void onlyTheBarrierGivesUpOnACycleWithTwoFrees() {
        Job.inJvm(3).timeout(Duration.ofMinutes(1)).run(world -> {
            int rank = world.rank();
            Communicator withoutZero = world.split(rank == 0 ? 0 : 1, 0);
            Window withoutOne = world.split(rank == 1 ? 0 : 1, 0).allocate(JAVA_LONG, 1);
            Window withoutTwo = world.split(rank == 2 ? 0 : 1, 0).allocate(JAVA_LONG, 1);
            if (rank == 1) {
                assertThatExceptionOfType(RankFailedException.class)
                        .isThrownBy(withoutZero::barrier)
                        .withMessageContainingAll(" in barrier", " in Window.free");
            }
            withoutTwo.free();
            withoutOne.free();
        });
    }

    /** The records by which a free learns of a close queue behind the put, and the search for cycles must too. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aCloseWhoseNewsIsHeldUpByASlowPutIsNoCycle(int freeing) throws Exception {
        OwnTransport.run(new SlowForBulk(), 2, world -> {
            MemorySegment data = Arena.ofAuto().allocate(JAVA_LONG, 1 << 16);
            Window closing = world.allocate(JAVA_LONG, 1);
            try (Window other = world.allocate(JAVA_LONG, 1 << 16)) {
                other.lockAll();
                other.put(1 - world.rank(), 0, data.asSlice(0, Long.BYTES));
                other.flushAll();
                world.barrier();
                Request put = world.rank() == 1 ? other.putAsync(0, 0, data) : null;
                if (world.rank() == freeing) {
                    closing.free();
                } else {
                    closing.close();
                }
                assertThat(world.allReduceLong(1, Op.SUM)).isEqualTo(2);
                if (put != null) {
                    put.await();
                }
                other.unlockAll();
            }
        });
    }

    /** Has no shared memory, and refuses long frames for a little longer than finding a cycle takes. */
    private static final class SlowForBulk implements TransportProvider {
        private final LocalProvider frames = new LocalProvider(2);
        private final long opensAt = System.nanoTime() + Duration.ofMillis(3300).toNanos();

        @Override
        public String name() {
            return "slow";
        }

        @Override
        public Transport open(TransportContext context) {
            Transport inner = frames.open(context);
            InvocationHandler calls = (_, method, arguments) -> switch (method.getName()) {
                case "sharedMemory" -> Optional.empty();
                case "offer" ->
                    ((int) arguments[5] < 1024 || System.nanoTime() - opensAt > 0)
                            && (boolean) method.invoke(inner, arguments);
                default -> method.invoke(inner, arguments);
            };
            return (Transport)
                    Proxy.newProxyInstance(Transport.class.getClassLoader(), new Class<?>[] {Transport.class}, calls);
        }
    }

    private static void assertReported() {
        AssertionError failure = new AssertionError("rank 0's own check");
        assertThatExceptionOfType(RankFailedException.class)
                .isThrownBy(() -> Job.inJvm(2).timeout(Duration.ofMinutes(1)).run(world -> {
                    Window window = world.allocate(JAVA_LONG, 1);
                    try {
                        window.fence();
                        if (world.rank() == 0) {
                            throw failure;
                        }
                        world.barrier();
                    } finally {
                        window.free();
                    }
                }))
                .havingCause()
                .isSameAs(failure);
    }
}
