package io.rma4j.behaviour;

import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.at;
import static io.rma4j.behaviour.Data.counting;
import static io.rma4j.behaviour.Data.everyRank;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.local;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.previous;
import static io.rma4j.behaviour.Data.slice;
import static io.rma4j.behaviour.Data.store;
import static io.rma4j.behaviour.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;

/** Any segment will do, and a call that is not asynchronous is done with it on return. */
class BuffersTest {
    @Case(ranks = {1, 2, 3})
    void everyKindOfSegmentIsFreeAgainOnReturn(Rig rig) {
        rig.run(STREAMED, (world, window) -> {
            int target = next(world);
            window.lockAll();
            for (int count : new int[] {3, STREAMED}) {
                try (Arena confined = Arena.ofConfined()) {
                    List<MemorySegment> results = kinds(confined, count);
                    long first = 0;
                    for (MemorySegment buffer : kinds(confined, count)) {
                        first += 1000;
                        MemorySegment result = results.removeLast();
                        window.put(
                                target,
                                0,
                                buffer.copyFrom(counting(count, first)).asReadOnly());
                        window.accumulate(target, 0, buffer.copyFrom(filled(count, 1)), Op.SUM);
                        window.getAndAccumulate(target, 0, buffer.copyFrom(filled(count, 10)), result, Op.SUM);
                        assertSame(result, counting(count, first + 1));
                        window.get(target, 0, buffer.fill((byte) -1));
                        assertSame(buffer, counting(count, first + 11));
                    }
                }
            }
            window.unlockAll();
        });
    }

    private static List<MemorySegment> kinds(Arena confined, int count) {
        int bytes = count * Long.BYTES;
        return new ArrayList<>(List.of(
                confined.allocate(bytes, Long.BYTES),
                confined.allocate(bytes + 1, Long.BYTES).asSlice(1),
                Arena.ofAuto().allocate(bytes, Long.BYTES),
                MemorySegment.ofArray(new long[count]),
                MemorySegment.ofArray(new double[count + 1]).asSlice(5, bytes),
                MemorySegment.ofArray(new byte[bytes + 3]).asSlice(3)));
    }

    @Case
    void aSourcesArenaMayCloseBeforeTheEpochDoes(Rig rig) {
        rig.run(STREAMED + 1, (world, window) -> {
            window.fence();
            try (Arena arena = Arena.ofShared()) {
                MemorySegment source = arena.allocate(JAVA_LONG, STREAMED).copyFrom(counting(STREAMED, 0));
                window.put(next(world), 0, source);
                window.accumulate(next(world), STREAMED, arena.allocateFrom(JAVA_LONG, STREAMED), Op.SUM);
            }
            window.fence();
            assertSame(window.local(), counting(STREAMED + 1, 0));
        });
    }

    @Case(ranks = {1, 2})
    void asynchronousCallsRefuseConfinedMemoryOnEveryRoute(Rig rig) {
        rig.run(1, (world, window) -> {
            int target = next(world);
            window.fence();
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment confined = arena.allocateFrom(JAVA_LONG, 1);
                Operations.assertAllThrow(
                        IllegalArgumentException.class,
                        List.of(
                                () -> window.putAsync(target, 0, confined),
                                () -> window.getAsync(target, 0, confined),
                                () -> window.accumulateAsync(target, 0, confined, Op.SUM),
                                () -> window.getAndAccumulateAsync(target, 0, confined, zeros(1), Op.SUM),
                                () -> window.getAndAccumulateAsync(target, 0, longs(1), confined, Op.SUM),
                                () -> world.sendAsync(target, 0, confined),
                                () -> world.receiveAsync(target, 0, confined),
                                () -> world.expose(JAVA_LONG, confined)));
            }
            window.fence();
            assertLongs(window.local(), 0);
        });
    }

    @Case(
            ranks = {1, 2, 3},
            windows = false)
    void aJavaArrayMayBeExposed(Rig rig) {
        rig.run(world -> {
            long[] array = new long[STREAMED];
            assertServes(world, MemorySegment.ofArray(array));
            assertThat(array[0]).isEqualTo(3);
            assertServes(world, MemorySegment.ofArray(new byte[STREAMED * Long.BYTES]));
        });
    }

    @Case(windows = false)
    void aMappedFileMayBeExposedAndUnmappedAfterFree(Rig rig) {
        rig.run(world -> {
            Path file = Files.createTempFile("window", ".bin");
            try (Arena arena = Arena.ofShared();
                    var channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                assertServes(world, channel.map(FileChannel.MapMode.READ_WRITE, 0, 8L * STREAMED, arena));
            } finally {
                Files.delete(file);
            }
        });
    }

    private static void assertServes(Communicator world, MemorySegment memory) {
        Window window = world.expose(JAVA_LONG, memory);
        MemorySegment seen = zeros(STREAMED);
        window.lockAll();
        window.put(next(world), 0, counting(STREAMED, 1));
        window.accumulate(next(world), 0, filled(STREAMED, 2), Op.SUM);
        assertThat(window.compareAndExchangeLong(next(world), 1, 4, 3)).isEqualTo(4);
        assertThat(window.getAndAccumulateLong(next(world), 1, 1, Op.SUM)).isEqualTo(3);
        window.get(next(world), 0, seen);
        window.unlockAll();
        window.free();
        assertSame(seen, counting(STREAMED, 3));
        assertSame(memory, counting(STREAMED, 3));
    }

    @Case(ranks = {2, 3})
    void mappedMemoryIsThePeersOwn(Rig rig) {
        rig.run(1, (world, window) -> {
            store(window, 0, 10 + world.rank());
            window.sync();
            world.barrier();
            window.sync();
            assertThat(window.mapped(world.rank())).isPresent();
            for (int rank : everyRank(world)) {
                window.mapped(rank).ifPresent(memory -> assertLongs(memory, 10 + rank));
            }
        });
    }

    @Case
    void aWindowsOwnMemoryMayBeSourceAndDestination(Rig rig) {
        rig.run(3L * STREAMED, (world, window) -> {
            MemorySegment mine = slice(window.local(), 0, STREAMED).copyFrom(counting(STREAMED, world.rank()));
            window.fence();
            window.put(next(world), STREAMED, mine);
            window.get(next(world), 0, slice(window.local(), 2L * STREAMED, STREAMED));
            window.fence();
            assertSame(slice(window.local(), STREAMED, STREAMED), counting(STREAMED, previous(world)));
            assertSame(slice(window.local(), 2L * STREAMED, STREAMED), counting(STREAMED, next(world)));
        });
    }

    @Case
    @Tag("large")
    void transfersOfOverTwoGibibytesWork(Rig rig) {
        long count = (1L << 28) + 1;
        rig.run(world -> {
            try (Arena arena = Arena.ofShared()) {
                long length = world.rank() == 1 ? count : 0;
                Window window = rig.memory() == Memory.ALLOCATE
                        ? world.allocate(JAVA_LONG, length)
                        : world.expose(JAVA_LONG, arena.allocate(JAVA_LONG, length));
                if (world.rank() == 0) {
                    putAndGetBack(window, arena.allocate(JAVA_LONG, count));
                }
                world.barrier();
                if (world.rank() == 1) {
                    assertThat(local(window, count - 1)).isEqualTo(count - 1);
                }
                window.free();
            }
        });
    }

    private static void putAndGetBack(Window window, MemorySegment data) {
        long count = data.byteSize() / Long.BYTES;
        for (long i = 0; i < count; i++) {
            data.setAtIndex(JAVA_LONG, i, i);
        }
        window.lock(1, EXCLUSIVE);
        window.put(1, 0, data);
        window.get(1, 0, data.fill((byte) -1));
        window.unlock(1);
        assertThat(LongStream.range(0, count).filter(i -> at(data, i) != i).findFirst())
                .isEmpty();
    }
}
