package io.rma4j.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.internal.type.Shape;
import io.rma4j.internal.type.Shapes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StridedTest {
    /** Either side of each count at which a table of words is used again. */
    private static final int[] COUNTS = {1, 31, 32, 256, 257, 512, 513, 5003};

    private final Kernels kernels = new Kernels();
    private final Span source = new Span();
    private final Span target = new Span();

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4, 8, 16, 24, 64, 67, 256})
    void everyLoopCopiesTheBlocksAndNothingElse(int length) {
        Random random = new Random(length);
        for (int count : COUNTS) {
            for (int fromStride : new int[] {length, length + 1, 2 * length, 3 * length, 40, 0, -2 * length}) {
                for (int toStride : new int[] {length, 2 * length + 3, 2 * length, -length}) {
                    check(random, fromStride, toStride, length, length > 64 ? count % 300 : count);
                }
            }
        }
    }

    @Test
    void aTypeThatReachesBeyondASliceTouchesNothing() {
        long[] array = new long[8];
        target.reset(MemorySegment.ofArray(array).asSlice(0, 32), 0, blocks(3, 8, 16));
        assertThatThrownBy(() -> target.write(MemorySegment.ofArray(new long[] {1, 2, 3}), 0, 24))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThat(array).containsOnly(0);
    }

    @Test
    void aKeptViewDoesNotOutliveItsArena() {
        MemorySegment packed = MemorySegment.ofArray(new long[3]);
        for (int round = 0; round < 20; round++) {
            MemorySegment memory;
            try (Arena arena = Arena.ofConfined()) {
                // The allocator tends to give the same address again.
                memory = arena.allocate(64).fill((byte) round);
                source.reset(memory, 0, blocks(3, 8, 16)).read(packed, 0, 24);
                assertThat(packed.toArray(JAVA_BYTE)).containsOnly(round);
            }
            source.reset(memory, 0, blocks(3, 8, 16));
            assertThatThrownBy(() -> source.read(packed, 0, 24)).isInstanceOf(IllegalStateException.class);
        }
    }

    /** Each side ends with its last block. */
    private void check(Random random, int fromStride, int toStride, int length, int count) {
        byte[] from = new byte[(count - 1) * Math.abs(fromStride) + length];
        byte[] expected = new byte[(count - 1) * Math.abs(toStride) + length];
        random.nextBytes(from);
        random.nextBytes(expected);
        int fromAt = fromStride < 0 ? from.length - length : 0;
        int toAt = toStride < 0 ? expected.length - length : 0;
        MemoryKind fromKind = MemoryKind.random(random);
        MemoryKind toKind = MemoryKind.random(random);
        MemorySegment data = fromKind.holding(from);
        MemorySegment memory = toKind.holding(expected);
        source.reset(random.nextInt(8) == 0 ? data.asReadOnly() : data, fromAt, blocks(count, length, fromStride));
        kernels.copy(source, target.reset(memory, toAt, blocks(count, length, toStride)), (long) count * length);
        for (int i = 0; i < count; i++) {
            System.arraycopy(from, fromAt + i * fromStride, expected, toAt + i * toStride, length);
        }
        assertThat(Arrays.mismatch(memory.toArray(JAVA_BYTE), expected))
                .as("%d blocks, from %s at stride %d to %s at stride %d", count, fromKind, fromStride, toKind, toStride)
                .isEqualTo(-1);
    }

    private static Shape blocks(int count, int length, int stride) {
        return Shapes.vector(count, length, stride, 1, Shapes.of(JAVA_BYTE));
    }
}
