package io.rma4j.internal.type;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StridedTest {
    /** Either side of each count at which another loop takes over. */
    private static final int[] COUNTS = {1, 31, 32, 256, 257, 4095, 4096, 5003};

    @ParameterizedTest
    @ValueSource(ints = {4, 8, 16, 24, 64, 67})
    void everyLoopCopiesTheBlocksAndNothingElse(int length) {
        Random random = new Random(length);
        for (int count : COUNTS) {
            for (int fromStride : new int[] {length, length + 1, 2 * length, 3 * length, 40, 0, -2 * length}) {
                for (int toStride : new int[] {length, 2 * length + 3, -length}) {
                    check(random, fromStride, toStride, length, count);
                }
            }
        }
    }

    /** Each side ends with its last block, and starts one byte off alignment. */
    private static void check(Random random, int fromStride, int toStride, int length, int count) {
        byte[] from = new byte[1 + (count - 1) * Math.abs(fromStride) + length];
        byte[] expected = new byte[1 + (count - 1) * Math.abs(toStride) + length];
        random.nextBytes(from);
        random.nextBytes(expected);
        int fromAt = fromStride < 0 ? from.length - length : 1;
        int toAt = toStride < 0 ? expected.length - length : 1;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment source = arena.allocateFrom(JAVA_BYTE, from).asReadOnly();
            MemorySegment target = arena.allocateFrom(JAVA_BYTE, expected);
            Strided.copy(source, fromAt, fromStride, target, toAt, toStride, length, count);
            for (int i = 0; i < count; i++) {
                System.arraycopy(from, fromAt + i * fromStride, expected, toAt + i * toStride, length);
            }
            assertThat(Arrays.mismatch(target.toArray(JAVA_BYTE), expected))
                    .as("%d blocks, from stride %d to stride %d", count, fromStride, toStride)
                    .isEqualTo(-1);
        }
    }
}
