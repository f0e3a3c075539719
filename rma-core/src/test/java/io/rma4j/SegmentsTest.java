package io.rma4j;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class SegmentsTest {
    @Test
    void aPartIsCountedInElementsOfEveryType() {
        assertThat(Segments.of(new long[] {1, 2, 3, 4}, 1, 2).toArray(JAVA_LONG))
                .containsExactly(2, 3);
        assertThat(Segments.of(new int[] {1, 2, 3, 4}, 1, 2).toArray(JAVA_INT)).containsExactly(2, 3);
        assertThat(Segments.of(new double[] {1, 2, 3, 4}, 1, 2).toArray(JAVA_DOUBLE))
                .containsExactly(2, 3);
        assertThat(Segments.of(new float[] {1, 2, 3, 4}, 1, 2).toArray(JAVA_FLOAT))
                .containsExactly(2, 3);
        assertThat(Segments.of(new short[] {1, 2, 3, 4}, 1, 2).toArray(JAVA_SHORT))
                .containsExactly(2, 3);
        assertThat(Segments.of(new byte[] {1, 2, 3, 4}, 1, 2).toArray(JAVA_BYTE))
                .containsExactly(2, 3);
    }

    @Test
    void aSegmentWritesItsArray() {
        int[] array = new int[3];
        Segments.of(array).set(JAVA_INT, 0, 7);
        Segments.of(array, 2, 1).set(JAVA_INT, 0, 9);
        assertThat(array).containsExactly(7, 0, 9);
    }

    @Test
    void aPartMayBeEmptyButNotOutside() {
        long[] array = new long[4];
        assertThat(Segments.of(array, 4, 0).byteSize()).isZero();
        for (int[] part : new int[][] {{3, 2}, {-1, 1}, {0, -1}, {5, 0}, {1, Integer.MAX_VALUE}}) {
            assertThatThrownBy(() -> Segments.of(array, part[0], part[1]))
                    .isInstanceOf(IndexOutOfBoundsException.class)
                    .hasMessageContaining("length 4");
        }
    }
}
