package io.rma4j.behaviour;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.rma4j.Communicator;
import io.rma4j.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Makes and checks the cases' data. */
final class Data {
    /** A number of longs that is far above the eager limit and a ring's largest message, and is no round number. */
    static final int STREAMED = 40_003;

    static final MemorySegment NOTHING = MemorySegment.ofArray(new byte[0]);

    private Data() {}

    static MemorySegment longs(long... values) {
        return MemorySegment.ofArray(values);
    }

    static MemorySegment zeros(int count) {
        return MemorySegment.ofArray(new long[count]);
    }

    static MemorySegment filled(int count, long value) {
        long[] values = new long[count];
        Arrays.fill(values, value);
        return MemorySegment.ofArray(values);
    }

    static MemorySegment counting(int count, long first) {
        return MemorySegment.ofArray(LongStream.range(first, first + count).toArray());
    }

    static MemorySegment noise(int bytes, long seed) {
        byte[] values = new byte[bytes];
        new SplittableRandom(seed).nextBytes(values);
        return MemorySegment.ofArray(values);
    }

    /** Returns a copy in native memory that any thread may use. */
    static MemorySegment offHeap(MemorySegment data) {
        return Arena.ofAuto().allocate(data.byteSize(), Long.BYTES).copyFrom(data);
    }

    static long at(MemorySegment memory, long index) {
        return memory.getAtIndex(JAVA_LONG, index);
    }

    static long local(Window window, long index) {
        return at(window.local(), index);
    }

    static void store(Window window, long index, long value) {
        window.local().setAtIndex(JAVA_LONG, index, value);
    }

    static MemorySegment slice(MemorySegment memory, long index, long count) {
        return memory.asSlice(index * Long.BYTES, count * Long.BYTES);
    }

    static <T> T any(T[] choices, SplittableRandom random) {
        return choices[random.nextInt(choices.length)];
    }

    static int next(Communicator world) {
        return (world.rank() + 1) % world.size();
    }

    static int previous(Communicator world) {
        return (world.rank() + world.size() - 1) % world.size();
    }

    static int[] everyRank(Communicator world) {
        return IntStream.range(0, world.size()).toArray();
    }

    static void assertLongs(MemorySegment actual, long... expected) {
        assertThat(actual.toArray(JAVA_LONG)).isEqualTo(expected);
    }

    static void assertSame(MemorySegment actual, MemorySegment expected) {
        assertSame("the data", actual, expected);
    }

    static void assertSame(Object what, MemorySegment actual, MemorySegment expected) {
        long at = actual.mismatch(expected);
        if (at >= 0) {
            assertThat(actual.byteSize()).as("size of %s", what).isEqualTo(expected.byteSize());
            fail(
                    "%s: byte %d of %d is %d, not %d",
                    what, at, actual.byteSize(), actual.get(JAVA_BYTE, at), expected.get(JAVA_BYTE, at));
        }
    }
}
