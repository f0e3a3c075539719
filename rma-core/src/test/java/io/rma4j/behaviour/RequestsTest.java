package io.rma4j.behaviour;

import static io.rma4j.LockMode.SHARED;
import static io.rma4j.behaviour.Data.NOTHING;
import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.counting;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.offHeap;
import static io.rma4j.behaviour.Data.slice;
import static io.rma4j.behaviour.Data.store;
import static io.rma4j.behaviour.Data.zeros;
import static io.rma4j.behaviour.Need.REAL_THREADS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.Window;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

class RequestsTest {
    @Case(ranks = {1, 2})
    void aRequestThatAnUnlockCoveredNeverTouchesItsBufferAgain(Rig rig) {
        rig.run(1, (world, window) -> {
            store(window, 0, 5);
            world.barrier();
            MemorySegment buffer = zeros(1);
            window.lockAll();
            Request request = window.getAsync(next(world), 0, buffer);
            window.unlockAll();
            assertLongs(buffer, 5);
            buffer.setAtIndex(JAVA_LONG, 0, 9);
            request.await();
            assertLongs(buffer, 9);
        });
    }

    @Case(ranks = {1, 2})
    void aDoneRequestHasGivenItsBuffersBack(Rig rig) {
        rig.run(STREAMED, (world, window) -> {
            int target = next(world);
            window.lockAll();
            for (int count : new int[] {2, STREAMED}) {
                MemorySegment buffer = offHeap(counting(count, 0));
                MemorySegment result = zeros(count);
                window.putAsync(target, 0, buffer).await();
                window.accumulateAsync(target, 0, buffer.copyFrom(filled(count, 1)), Op.SUM)
                        .await();
                window.getAndAccumulateAsync(target, 0, buffer.copyFrom(filled(count, 2)), result, Op.SUM)
                        .await();
                assertSame(result, counting(count, 1));
                Request get = window.getAsync(target, 0, buffer.fill((byte) 0));
                while (!get.isDone()) {
                    Thread.onSpinWait();
                }
                // A request that has failed is done too, and only the wait says so.
                MemorySegment whenDone = offHeap(buffer);
                get.await();
                assertSame(whenDone, counting(count, 3));
                assertThatIllegalStateException().isThrownBy(get::status);
            }
            window.unlockAll();
        });
    }

    @Case
    void everyEndOfAnEpochCoversItsRequests(Rig rig) {
        rig.run(2L * STREAMED, (world, window) -> {
            int other = next(world);
            slice(window.local(), 0, STREAMED).copyFrom(counting(STREAMED, 1));
            window.fence();
            assertCovers(window, other, window::fence);
            window.lock(other, SHARED);
            assertCovers(window, other, () -> window.flush(other));
            assertCovers(window, other, window::flushAll);
            assertCovers(window, other, () -> window.unlock(other));
            world.barrier();
            window.post(other);
            window.start(other);
            assertCovers(window, other, window::complete);
            window.await();
            assertSame(slice(window.local(), STREAMED, STREAMED), filled(STREAMED, 5));
        });
    }

    private static void assertCovers(Window window, int target, Runnable end) {
        MemorySegment source = filled(STREAMED, 1);
        MemorySegment result = zeros(STREAMED);
        Request get = window.getAsync(target, 0, result);
        Request add = window.accumulateAsync(target, STREAMED, source, Op.SUM);
        end.run();
        source.fill((byte) 0);
        assertSame(result, counting(STREAMED, 1));
        assertThat(get.isDone() && add.isDone()).isTrue();
    }

    @Case(ranks = {2, 3})
    void thousandsOfGetsMayBeOutstanding(Rig rig) {
        int count = rig.repeats(20_000);
        rig.run(count, (world, window) -> {
            window.local().copyFrom(counting(count, world.rank()));
            MemorySegment seen = zeros(count);
            window.fence();
            Request.awaitAll(IntStream.range(0, count)
                    .mapToObj(i -> window.getAsync(next(world), i, slice(seen, i, 1)))
                    .toList());
            assertSame(seen, counting(count, next(world)));
            window.fence();
        });
    }

    @Case(windows = false)
    void awaitAnyReturnsTheOneThatIsDone(Rig rig) {
        rig.run(world -> {
            int other = next(world);
            Request late = world.receiveAsync(other, 0, NOTHING);
            Request early = world.receiveAsync(other, 1, NOTHING);
            world.send(other, 1, NOTHING);
            assertThat(Request.awaitAny(late, early)).isEqualTo(1);
            assertThat(late.isDone()).isFalse();
            world.barrier();
            world.send(other, 0, NOTHING);
            Request.awaitAll(late, early);
            assertThat(late.status().tag()).isZero();
        });
    }

    @Case(needs = REAL_THREADS)
    void aFuturesCallbackMayBlockAndCallTheLibrary(Rig rig) {
        rig.run(1, (world, window) -> {
            int other = next(world);
            store(window, 0, 5);
            window.lockAll();
            // The first callback blocks until the second has run, which needs progress and another thread.
            var second = world.receiveAsync(other, 1, NOTHING).toCompletableFuture();
            var first = world.receiveAsync(other, 0, NOTHING)
                    .toCompletableFuture()
                    .thenApply(_ -> {
                        world.send(other, 1, NOTHING);
                        second.join();
                        return window.getLong(other, 0);
                    });
            world.barrier();
            world.send(other, 0, NOTHING);
            assertThat(Parallel.result(first)).isEqualTo(5);
            window.unlockAll();
        });
    }

    @Case(needs = REAL_THREADS)
    void aFutureCompletesWithNoFurtherCall(Rig rig) {
        rig.run(STREAMED, (world, window) -> {
            MemorySegment seen = zeros(STREAMED);
            window.lockAll();
            Parallel.result(
                    window.putAsync(next(world), 0, counting(STREAMED, 1)).toCompletableFuture());
            Request get = window.getAsync(next(world), 0, seen);
            get.toCompletableFuture().cancel(true);
            get.await();
            assertSame(seen, counting(STREAMED, 1));
            window.unlockAll();
        });
    }

    @Case(windows = false, needs = REAL_THREADS)
    void aFutureCarriesItsRequestsFailure(Rig rig) {
        rig.run(world -> {
            var future = world.receiveAsync(next(world), 0, zeros(1)).toCompletableFuture();
            world.send(next(world), 0, zeros(2));
            assertThatThrownBy(() -> Parallel.result(future)).hasCauseInstanceOf(IllegalArgumentException.class);
            assertThat(world.receive(next(world), 0, zeros(2)).size()).isEqualTo(16);
        });
    }
}
