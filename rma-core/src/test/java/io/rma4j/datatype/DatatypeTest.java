package io.rma4j.datatype;

import static io.rma4j.datatype.Datatype.contiguous;
import static io.rma4j.datatype.Datatype.indexed;
import static io.rma4j.datatype.Datatype.struct;
import static io.rma4j.datatype.Datatype.subarray;
import static io.rma4j.datatype.Datatype.vector;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.rma4j.internal.type.Cursor;
import io.rma4j.internal.type.Shape;
import io.rma4j.internal.type.ShapeCodec;
import java.util.List;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DatatypeTest {
    private static final Datatype BYTE = Datatype.of(JAVA_BYTE);
    private static final Datatype LONG = Datatype.of(JAVA_LONG);
    private static final long BILLION = 1_000_000_000;

    @Test
    void structIsPaddedToItsWidestElement() {
        Datatype record = struct(longs(1, 1), longs(0, 8), Datatype.of(JAVA_DOUBLE), BYTE);
        assertThat(record.size()).isEqualTo(9);
        assertThat(record.extent()).isEqualTo(16);
    }

    @Test
    void negativeStrideLowersTheBound() {
        Datatype backwards = vector(3, 1, -2, LONG);
        assertThat(backwards.lowerBound()).isEqualTo(-32);
        assertThat(backwards.extent()).isEqualTo(40);
    }

    @Test
    void regularTypesAreEqualHoweverTheyWereSpelt() {
        assertThat(vector(4, 2, 2, LONG)).isEqualTo(contiguous(8, LONG)).hasSameHashCodeAs(contiguous(8, LONG));
        assertThat(indexed(longs(2, 2, 2), longs(0, 5, 10), LONG)).isEqualTo(vector(3, 2, 5, LONG));
        assertThat(contiguous(8, LONG))
                .isNotEqualTo(contiguous(8, Datatype.of(JAVA_DOUBLE)))
                .isNotEqualTo(contiguous(8, LONG).resized(0, 72));
    }

    @Test
    void changingTheArraysAfterwardsChangesNothing() {
        long[] lengths = {1, 2, 1};
        long[] offsets = {0, 3, 9};
        Datatype type = indexed(lengths, offsets, LONG);
        lengths[1] = 5;
        offsets[1] = 4;
        assertThat(type).isEqualTo(indexed(longs(1, 2, 1), longs(0, 3, 9), LONG));
    }

    @Test
    void billionBlocksStayCompactAndAreSkippedAtOnce() {
        Shape shape = Shape.of(vector(BILLION, 1, 3, LONG));
        Cursor cursor = new Cursor(shape);
        cursor.seek(8 * (BILLION - 1) + 2);
        assertThat(cursor.offset()).isEqualTo(24 * (BILLION - 1) + 2);
        assertThat(shape.encodedSize()).isLessThan(32);
    }

    @Test
    void overlapOfHugeInterleavedTypesNeedsNoWalk() {
        Datatype column = vector(BILLION, 1, BILLION, LONG).resized(0, 8);
        assertThat(overlaps(vector(BILLION, 1, -3, LONG))).isFalse();
        assertThat(overlaps(contiguous(BILLION, column))).isFalse();
        assertThat(overlaps(vector(2, 1, BILLION + 1, column))).isFalse();
        assertThat(overlaps(vector(2, 1, BILLION, column))).isTrue();

        long[] ones = LongStream.generate(() -> 1).limit(100_000).toArray();
        long[] shuffled =
                LongStream.range(0, ones.length).map(i -> i * i % 999_999_937).toArray();
        assertThat(overlaps(indexed(ones, shuffled, column))).isFalse();
        shuffled[77] = shuffled[99_999] + BILLION;
        assertThat(overlaps(indexed(ones, shuffled, column))).isTrue();
    }

    @Test
    void sharedPartsAreVisitedOnce() {
        Shape shape = Shape.of(doubling());
        assertThat(shape.encodedSize()).isLessThan(4096);
        assertThat(ShapeCodec.decode(ShapeCodec.encode(shape))).isEqualTo(doubling());
        assertThat(shape.overlapsItself()).isFalse();
    }

    @Test
    void overflowIsAnArgumentError() {
        List<ThrowingCallable> calls = List.of(
                () -> contiguous(1L << 60, LONG),
                () -> vector(3, 1, Long.MAX_VALUE / 8, LONG),
                () -> vector(1L << 62, 1, 0, LONG),
                () -> Datatype.vectorBytes(2, 1, Long.MIN_VALUE, LONG),
                () -> indexed(longs(1, 1), longs(-(1L << 62), 1L << 62), BYTE),
                () -> subarray(longs(1L << 31, 1L << 31), longs(1, 1), longs(0, 0), LONG),
                () -> LONG.resized(Long.MAX_VALUE, 8));
        calls.forEach(
                call -> assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining("overflows"));
    }

    @Test
    void impossibleArgumentsAreNamed() {
        refused(() -> Datatype.of(JAVA_BOOLEAN), "numeric");
        refused(() -> contiguous(-1, LONG), "count");
        refused(() -> vector(0, -1, 1, LONG), "block length");
        refused(() -> indexed(longs(-1), longs(0), LONG), "block length");
        refused(() -> indexed(longs(1), longs(0, 1), LONG), "1 and 2");
        refused(() -> struct(longs(1), longs(0), LONG, LONG), "types");
        refused(() -> subarray(longs(4, 4), longs(2, 2), longs(0, 3), LONG), "dimension 1");
        refused(() -> subarray(longs(), longs(), longs(), LONG), "dimension");
    }

    @Test
    void nestingWorksUpToItsLimit() {
        Datatype type = LONG;
        for (int i = 0; i < 128; i++) {
            type = struct(longs(1, 1), longs(0, 8), BYTE, type);
        }
        Datatype deepest = type;
        assertThat(ShapeCodec.decode(ShapeCodec.encode(Shape.of(deepest)))).isEqualTo(deepest);
        refused(() -> contiguous(1, deepest), "128");
    }

    /** Returns a type of 2^50 pieces, each level holding the one below twice, in descending order. */
    private static Datatype doubling() {
        Datatype type = BYTE;
        for (int i = 0; i < 50; i++) {
            type = struct(longs(1, 1, 1), longs(type.extent() + 2, 0, type.extent() + 1), type, type, BYTE);
        }
        return type;
    }

    private static boolean overlaps(Datatype type) {
        return Shape.of(type).overlapsItself();
    }

    private static void refused(ThrowingCallable call, String reason) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(reason);
    }

    private static long[] longs(long... values) {
        return values;
    }
}
