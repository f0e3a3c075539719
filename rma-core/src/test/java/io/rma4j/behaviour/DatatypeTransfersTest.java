package io.rma4j.behaviour;

import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.offHeap;
import static io.rma4j.behaviour.Data.slice;
import static io.rma4j.behaviour.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Op;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

class DatatypeTransfersTest {
    private static final Datatype LONG = Datatype.of(JAVA_LONG);
    private static final int LENGTH = 120_000;

    @Case(ranks = {1, 2})
    void aTypesLeadingGapIsKept(Rig rig) {
        rig.run(6, (world, window) -> {
            window.fence();
            window.put(next(world), 0, Datatype.indexed(new long[] {2}, new long[] {3}, LONG), longs(7, 8));
            window.fence();
            assertLongs(window.local(), 0, 0, 0, 7, 8, 0);
        });
    }

    @Case(ranks = {1, 2})
    void anAccumulateLeavesTheHolesAlone(Rig rig) {
        rig.run(6, (world, window) -> {
            window.local().copyFrom(filled(6, 10));
            window.fence();
            window.accumulate(next(world), 0, Datatype.vector(3, 1, 2, LONG), longs(1, 2, 3), Op.SUM);
            window.fence();
            assertLongs(window.local(), 11, 10, 12, 10, 13, 10);
        });
    }

    @Case
    void aTypeLargerThanTheRingArrives(Rig rig) {
        int count = 100_000;
        long[] offsets = LongStream.range(0, count).map(i -> 3 * i + i % 2).toArray();
        Datatype scattered = Datatype.indexed(filled(count, 1).toArray(JAVA_LONG), offsets, LONG);
        long[] expected = new long[3 * count];
        LongStream.of(offsets).forEach(offset -> expected[(int) offset] = 1);
        rig.set("rma.shm.ring", "64k").run(expected.length, (world, window) -> {
            window.fence();
            window.put(next(world), 0, scattered, filled(count, 1));
            window.fence();
            assertSame(window.local(), longs(expected));
        });
    }

    @Case
    void moreTypesThanATargetCachesAreNeverConfused(Rig rig) {
        int types = rig.repeats(5_000);
        rig.run(types + 1, (world, window) -> {
            window.fence();
            for (int pass = 0; pass < 2; pass++) {
                for (int stride = 1; stride <= types; stride++) {
                    window.accumulate(next(world), 0, Datatype.vector(2, 1, stride, LONG), longs(0, stride), Op.SUM);
                }
            }
            window.fence();
            assertLongs(
                    window.local(),
                    LongStream.rangeClosed(0, types).map(i -> 2 * i).toArray());
        });
    }

    @Case(ranks = {1, 2})
    void aReadMayOverlapItselfAndARecordMayMixElements(Rig rig) {
        Datatype twice = Datatype.vector(2, 2, 0, LONG);
        Datatype record = Datatype.struct(new long[] {1, 1}, new long[] {4, 16}, Datatype.of(JAVA_INT), LONG);
        rig.run(3, (world, window) -> {
            MemorySegment source = offHeap(longs(-1, -1, 9));
            MemorySegment seen = zeros(4);
            source.set(JAVA_INT, 4, 5);
            window.lockAll();
            window.put(next(world), 0, record, source, record);
            window.get(next(world), 1, twice, seen);
            assertLongs(seen, 0, 9, 0, 9);
            window.get(next(world), 0, slice(seen, 0, 1));
            assertThat(slice(seen, 0, 1).toArray(JAVA_INT)).containsExactly(0, 5);
            window.unlockAll();
        });
    }

    @Case(ranks = {1, 2, 3})
    void randomTypesAtBothEndsFollowTheirOffsets(Rig rig) {
        checkRandomTypes(rig, 1);
    }

    @Case
    void randomTypesSurviveBeingCutIntoTinyPieces(Rig rig) {
        checkRandomTypes(rig.cramped(), 2);
    }

    private static void checkRandomTypes(Rig rig, long seed) {
        rig.run(LENGTH, (world, window) -> {
            MemorySegment model = offHeap(zeros(LENGTH));
            window.lockAll();
            for (int round = 0; round < rig.repeats(40); round++) {
                long roundSeed = 1_000_000 * seed + 1_000L * (10 * world.size() + world.rank()) + round;
                Trial.of(roundSeed).check(window, next(world), model);
            }
            window.unlockAll();
        });
    }

    /** One transfer of each kind between two layouts that hold the same number of elements. */
    private record Trial(long seed, Numeric element, Layout there, Layout here, SplittableRandom random) {
        static Trial of(long seed) {
            var random = new SplittableRandom(seed);
            Numeric element = Data.any(Numeric.values(), random);
            while (true) {
                Layout there = Layout.random(element, random);
                Layout here = Layout.random(element, random);
                long count = (long) there.count() * here.count();
                long span = Math.max(
                        here.count() * (there.highest() - there.lowest() + 1),
                        there.count() * (here.highest() - here.lowest() + 1));
                if (count <= 6_000 && span < LENGTH - 1_000) {
                    // Alone, the target's type keeps its negative offsets.
                    Layout target = here.count() == 1 ? there : there.tiled(element, here.count());
                    return new Trial(seed, element, target, here.tiled(element, there.count()), random);
                }
            }
        }

        void check(Window window, int target, MemorySegment model) {
            long index = Math.max(0, -there.lowest()) + random.nextInt(4);
            MemorySegment base = model.asSlice(0, 8 * Math.min(LENGTH, index + Math.max(0, there.highest()) + 4));
            long first = index * Long.BYTES / element.bytes();
            Op op = element.ops().get(random.nextInt(element.ops().size()));
            MemorySegment source = buffer();

            window.put(target, index, there.type(), source, here.type());
            apply(Op.REPLACE, base, first, source);
            window.accumulate(target, index, there.type(), source, here.type(), op);
            apply(op, base, first, source);

            MemorySegment result = buffer();
            MemorySegment expected = gathered(base, first, offHeap(result));
            window.getAndAccumulate(target, index, there.type(), source, here.type(), result, here.type(), op);
            assertSame("fetch with seed " + seed, result, expected);
            apply(op, base, first, source);

            window.getAsync(target, index, there.type(), result, here.type()).await();
            assertSame("get with seed " + seed, result, gathered(base, first, expected));
            MemorySegment whole = offHeap(base).fill((byte) 1);
            window.get(target, 0, whole);
            assertSame("window with seed " + seed, whole, base);
        }

        private MemorySegment buffer() {
            return element.array((int) here.highest() + 2, () -> element.any(random));
        }

        private void apply(Op op, MemorySegment model, long first, MemorySegment source) {
            for (int i = 0; i < there.count(); i++) {
                long to = first + there.offsets()[i];
                long value = element.read(source, here.offsets()[i]);
                element.write(model, to, element.combine(op, element.read(model, to), value));
            }
        }

        private MemorySegment gathered(MemorySegment model, long first, MemorySegment into) {
            for (int i = 0; i < there.count(); i++) {
                element.write(into, here.offsets()[i], element.read(model, first + there.offsets()[i]));
            }
            return into;
        }
    }
}
