package io.rma4j.behaviour;

import static io.rma4j.Communicator.ANY_TAG;
import static io.rma4j.LockMode.SHARED;
import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.local;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.noise;
import static io.rma4j.behaviour.Data.offHeap;
import static io.rma4j.behaviour.Data.slice;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Op;
import io.rma4j.Status;
import java.lang.foreign.MemorySegment;

/** One thread's writes to one target are applied in order, and its later reads see them. */
class OrderTest {
    @Case(ranks = {1, 2})
    void aSmallAccumulateDoesNotOvertakeALargeOne(Rig rig) {
        int count = 1 << 20;
        rig.run(count, (world, window) -> {
            if (world.rank() == 0) {
                int target = next(world);
                window.lock(target, SHARED);
                window.accumulate(target, 0, filled(count, 1), Op.REPLACE);
                window.accumulateLong(target, count - 1, 2, Op.SUM);
                assertThat(window.getAndAccumulateLong(target, count - 1, 0, Op.NO_OP))
                        .isEqualTo(3);
                window.unlock(target);
            }
        });
    }

    @Case(ranks = {1, 2, 3})
    void smallLargeAndAsynchronousWritesKeepTheirOrder(Rig rig) {
        int last = STREAMED - 1;
        rig.run(STREAMED, (world, window) -> {
            int target = next(world);
            window.fence();
            window.putLong(target, last, 1);
            window.putAsync(target, 0, filled(STREAMED, 2));
            window.accumulateLong(target, last, 3, Op.PRODUCT);
            window.accumulateAsync(target, 0, filled(STREAMED, 4), Op.SUM);
            window.put(target, 0, longs(5));
            assertThat(window.getLong(target, last)).isEqualTo(10);
            window.accumulate(target, 0, filled(STREAMED, 2), Op.PRODUCT);
            window.putLong(target, 1, 7);
            window.fence();
            assertLongs(slice(window.local(), 0, 3), 10, 7, 12);
            assertThat(local(window, last)).isEqualTo(20);
        });
    }

    @Case
    void theLastOfManyPutsWins(Rig rig) {
        int puts = rig.repeats(50_000);
        rig.set("rma.shm.ring", "4k").run(1, (world, window) -> {
            window.fence();
            for (int i = 1; i <= puts; i++) {
                window.putLong(next(world), 0, i);
            }
            window.fence();
            assertLongs(window.local(), puts);
        });
    }

    @Case
    void aTinyRingCarriesEverySizeIntactAndInOrder(Rig rig) {
        int largest = 1_024;
        MemorySegment source = noise(2 * largest, 16);
        rig.set("rma.shm.ring", "4k").run(JAVA_BYTE, largest * (largest + 1L) / 2, (world, window) -> {
            MemorySegment model = offHeap(window.local());
            MemorySegment received = offHeap(source);
            for (int round = 0; round < rig.repeats(100); round++) {
                window.fence();
                long index = 0;
                for (int size = 0; size <= largest; index += size++) {
                    MemorySegment data = source.asSlice(round, size);
                    // Rounds take turns, so that both the window's and the messages' frames meet every size.
                    if (world.rank() == 0 && round % 10 == 0) {
                        world.send(1, size, data);
                    } else if (world.rank() == 0) {
                        window.put(1, index, data);
                    } else if (round % 10 == 0) {
                        assertThat(world.receive(0, ANY_TAG, received)).isEqualTo(new Status(0, size, size));
                        assertSame(received.asSlice(0, size), data);
                    } else {
                        model.asSlice(index).copyFrom(data);
                    }
                }
                window.fence();
                assertSame(window.local(), model);
            }
        });
    }
}
