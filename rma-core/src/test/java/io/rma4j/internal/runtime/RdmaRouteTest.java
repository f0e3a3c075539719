package io.rma4j.internal.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.RankBody;
import io.rma4j.Window;
import io.rma4j.behaviour.MixedSequences;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The RDMA route, on a transport that gives its transfers no order at all. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RdmaRouteTest {
    private static final int LONG_WORDS = UnorderedRdma.THRESHOLD / Long.BYTES;

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void orderAndFencesHoldAcrossBothPaths(int ranks) throws Exception {
        UnorderedRdma rdma = new UnorderedRdma(ranks);
        run(rdma, ranks, world -> {
            try (Window window = world.allocate(JAVA_LONG, 2 * LONG_WORDS)) {
                new MixedSequences(world, window, LONG_WORDS).run(200);
            }
        });
        assertThat(rdma.transfers).hasValueGreaterThan(300 * ranks);
    }

    @Test
    void onlyLongContiguousPutsAndGetsOfNativeWindowsGoByRdma() throws Exception {
        UnorderedRdma rdma = new UnorderedRdma(2);
        run(rdma, 2, world -> {
            MemorySegment data = MemorySegment.ofArray(new long[LONG_WORDS]);
            try (Window heap = world.expose(JAVA_LONG, MemorySegment.ofArray(new long[LONG_WORDS]));
                    Window exposed = world.expose(JAVA_LONG, Arena.ofAuto().allocate(JAVA_LONG, LONG_WORDS))) {
                for (Window window : List.of(heap, exposed)) {
                    window.lock(1 - world.rank(), LockMode.EXCLUSIVE);
                    window.put(1 - world.rank(), 0, data);
                    window.get(1 - world.rank(), 0, data);
                    window.put(1 - world.rank(), 0, data.asSlice(Long.BYTES));
                    window.accumulate(1 - world.rank(), 0, data, Op.REPLACE);
                    window.unlock(1 - world.rank());
                }
            }
        });
        assertThat(rdma.transfers).hasValue(4);
    }

    @Test
    void aPutWaitsForAnEarlierGetOfTheSameElements() throws Exception {
        run(new UnorderedRdma(2), 2, world -> {
            try (Window window = world.allocate(JAVA_LONG, LONG_WORDS)) {
                int other = 1 - world.rank();
                window.lock(other, LockMode.EXCLUSIVE);
                for (long round = 1; round <= 100; round++) {
                    long[] old = new long[1];
                    long[] data = new long[LONG_WORDS];
                    data[0] = round;
                    window.getAsync(other, 0, MemorySegment.ofArray(old));
                    window.put(other, 0, MemorySegment.ofArray(data));
                    window.flush(other);
                    assertThat(old[0]).isEqualTo(round - 1);
                }
                window.unlock(other);
            }
        });
    }

    @Test
    void memoryThatCannotBeRegisteredIsServedByHandlers() throws Exception {
        UnorderedRdma rdma = new UnorderedRdma(2);
        rdma.refusesRegistration = true;
        run(rdma, 2, world -> {
            try (Window window = world.allocate(JAVA_LONG, 2 * LONG_WORDS)) {
                new MixedSequences(world, window, LONG_WORDS).run(5);
            }
        });
        assertThat(rdma.transfers).hasValue(0);
    }

    @Test
    void aPeerThatRdmaDoesNotReachIsServedByHandlersBesideThoseThatItDoes() throws Exception {
        UnorderedRdma rdma = new UnorderedRdma(3);
        rdma.unreachablePeer = 1;
        run(rdma, 3, world -> {
            try (Window window = world.allocate(JAVA_LONG, 2 * LONG_WORDS)) {
                new MixedSequences(world, window, LONG_WORDS).run(20);
            }
        });
        assertThat(rdma.transfers).hasPositiveValue();
    }

    @Test
    void exposedMemoryIsFreedOnlyAfterTheTransfersThatCanReachIt() throws Exception {
        UnorderedRdma rdma = new UnorderedRdma(2);
        CompletableFuture<Void> issued = new CompletableFuture<>();
        run(rdma, 2, world -> {
            MemorySegment own = Arena.ofAuto().allocate(JAVA_LONG, world.rank() == 1 ? LONG_WORDS : 0);
            try (Window window = world.expose(JAVA_LONG, own)) {
                MemorySegment data = MemorySegment.ofArray(new long[LONG_WORDS]);
                if (world.rank() == 0) {
                    window.lock(1, LockMode.EXCLUSIVE);
                    for (int i = 0; i < 200; i++) {
                        window.putAsync(1, 0, data);
                    }
                    issued.complete(null);
                    world.barrier();
                    window.put(1, 0, data);
                    window.unlock(1);
                } else {
                    issued.join();
                    rdma.registrations.values().iterator().next().beforeFree().run();
                    assertThat(rdma.transfers).hasValue(200);
                    world.barrier();
                }
            }
        });
        assertThat(rdma.transfers).hasValue(200);
    }

    @Test
    void theMemoryOfAnotherWindowIsNotRegisteredAgain() throws Exception {
        UnorderedRdma rdma = new UnorderedRdma(2);
        run(rdma, 2, world -> {
            try (Window first = world.allocate(JAVA_LONG, LONG_WORDS);
                    Window _ = world.expose(JAVA_LONG, first.local())) {
                assertThat(rdma.registrations).hasSize(2);
                world.barrier();
            }
        });
    }

    private static void run(UnorderedRdma rdma, int size, RankBody body) throws Exception {
        OwnTransport.run(rdma, size, body);
        assertThat(rdma.violations).isEmpty();
        assertThat(rdma.registrations).isEmpty();
    }
}
