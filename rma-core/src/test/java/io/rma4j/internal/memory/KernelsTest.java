package io.rma4j.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Op;
import io.rma4j.internal.type.Cursor;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.type.Shape;
import io.rma4j.internal.type.Shapes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks the bulk loops against {@link Scalars#combine}, element by element. */
class KernelsTest {
    /** Either side of each size at which another loop or another piece takes over. */
    private static final int[] BYTES = {0, 1, 7, 24, 1023, 1024, 1051, 8200, 32_790};

    private static final double[] REALS = {
        0.0, -0.0, 1.5, -3.25, 1e30, -1e-40, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
    };
    private static final byte[] EDGE_BYTES = {0, 1, -1, 127, -128};

    private final Kernels kernels = new Kernels("", true);
    private final Kernels cold = new Kernels();
    private final Stripes stripes = new Stripes(Arena.ofAuto().allocate(Stripes.BYTES, Long.BYTES));

    @ParameterizedTest
    @EnumSource
    void everyOperationOnEveryKindOfMemoryEqualsTheScalarOne(Element element) {
        Random random = new Random(element.code());
        // The pairs that have loops of their own come first.
        MemoryKind own = switch (element) {
            case DOUBLE -> MemoryKind.DOUBLES;
            case FLOAT -> MemoryKind.FLOATS;
            case LONG -> MemoryKind.LONGS;
            default -> MemoryKind.INTS;
        };
        for (Op op : operations(element)) {
            for (int size : BYTES) {
                byte[] left = values(element, size, random);
                byte[] right = values(element, size, random);
                byte[] expected = combined(element, op, left, right);
                for (int pair = 0; pair < 12; pair++) {
                    MemoryKind a = pair > 3 ? MemoryKind.random(random) : pair % 2 == 0 ? own : MemoryKind.NATIVE;
                    MemoryKind b = pair > 3 ? MemoryKind.random(random) : pair / 2 == 0 ? own : MemoryKind.NATIVE;
                    MemorySegment x = a.holding(left);
                    MemorySegment y = b.holding(right);
                    int choice = pair > 3 ? random.nextInt(3) : 0;
                    MemorySegment result = choice == 0 ? x : choice == 1 ? y.asSlice(0) : a.holding(right);
                    (pair < 10 ? kernels : cold)
                            .combine(element, op, x, 0, pair == 9 ? y.asReadOnly() : y, 0, result, 0, left.length);
                    assertSame(element, result, expected, op + " of " + size + " bytes in " + a + " and " + b);
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void anAccumulateThroughATypeChangesAndFetchesExactlyItsElements(Element element) {
        Random random = new Random(element.code());
        int size = element.bytes();
        for (Op op : operations(element)) {
            for (int longest : new int[] {1, 5, 40, 700}) {
                long[] lengths =
                        random.longs(longest < 10 ? 1500 : 40, 1, longest + 1).toArray();
                long[] offsets = shuffledSlots(lengths.length, longest + 20, random.nextBoolean(), random);
                Shape type = Shapes.indexed(lengths, offsets, size, Shapes.of(element.layout()));
                byte[] expected = values(element, (int) type.highest(), random);
                MemorySegment memory = MemoryKind.random(random).holding(expected);
                byte[] values = values(element, (int) type.size(), random);
                byte[] old = new byte[values.length];
                for (int i = 0, at = 0; i < lengths.length; at += (int) lengths[i++] * size) {
                    System.arraycopy(expected, (int) offsets[i] * size, old, at, (int) lengths[i] * size);
                }
                byte[] next = combined(element, op, old, values);
                for (int i = 0, at = 0; i < lengths.length; at += (int) lengths[i++] * size) {
                    System.arraycopy(next, at, expected, (int) offsets[i] * size, (int) lengths[i] * size);
                }
                MemorySegment source = MemoryKind.random(random).holding(values);
                MemorySegment result = random.nextBoolean()
                        ? source
                        : MemoryKind.random(random).holding(values);

                kernels.accumulate(
                        stripes,
                        KernelsTest::pause,
                        Span.of(memory, 0, type),
                        element,
                        op,
                        span(source),
                        span(result),
                        old.length);

                assertSame(element, memory, expected, op + " in blocks of up to " + longest);
                assertThat(result.toArray(JAVA_BYTE)).isEqualTo(old);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aShortAccumulateEqualsTheScalarOneOrChangesNothing(Element element) {
        Random random = new Random(element.code());
        List<MemoryKind> kinds = List.of(MemoryKind.values());
        int taken = 0;
        for (Op op : operations(element)) {
            for (int size : new int[] {1, 8, 24, 504, 512, 1056, 8192, 8200}) {
                for (int round = 0; round < 2 * kinds.size(); round++) {
                    byte[] before = values(element, size, random);
                    byte[] values = values(element, size, random);
                    MemorySegment memory = Arena.ofAuto().allocate(before.length + 16, Long.BYTES);
                    MemorySegment run = memory.asSlice(8, before.length).copyFrom(MemorySegment.ofArray(before));
                    MemoryKind kind = kinds.get(round / 2);
                    MemorySegment result =
                            round % 2 == 0 ? null : MemoryKind.random(random).holding(values);
                    var path = new ShortAccumulates(
                            random.nextBoolean() ? kernels : cold,
                            memory,
                            memory.asByteBuffer().order(ByteOrder.nativeOrder()),
                            stripes,
                            element);

                    boolean done = path.trySegment(8, op, kind.holding(values), result, before.length);

                    taken += done ? 1 : 0;
                    String what = op + " of " + size + " bytes from " + kind;
                    assertSame(element, run, done ? combined(element, op, before, values) : before, what);
                    assertThat(memory.get(JAVA_LONG, 0) | memory.get(JAVA_LONG_UNALIGNED, 8 + before.length))
                            .as(what)
                            .isZero();
                    if (result != null) {
                        assertThat(result.toArray(JAVA_BYTE)).as(what).isEqualTo(done ? before : values);
                    }
                    assertThat(stripes.isFree(0)).isTrue();
                }
            }
        }
        // Native sources of six sizes are always taken.
        assertThat(taken).isGreaterThanOrEqualTo(operations(element).size() * 6 * 4);
    }

    @Test
    void aShortAccumulateLeavesABusyStripeAndASecondStripeToTheGeneralPath() {
        MemorySegment memory = Arena.ofAuto().allocate(2 * Stripes.BLOCK, Long.BYTES);
        var path = new ShortAccumulates(
                kernels, memory, memory.asByteBuffer().order(ByteOrder.nativeOrder()), stripes, Element.LONG);
        long[] values = {1, 2};
        assertThat(path.tryArray(Stripes.BLOCK - 8, Op.SUM, values, 16)).isFalse();
        assertThat(stripes.tryLock(0)).isTrue();
        assertThat(path.tryArray(0, Op.SUM, values, 16)).isFalse();
        assertThat(path.tryArray(Stripes.BLOCK, Op.SUM, values, 16)).isTrue();
        assertThat(Arrays.stream(memory.toArray(JAVA_LONG)).sum()).isEqualTo(3);
    }

    @Test
    void aTypeShowsEachElementOfNestedRecordsOnceFromAnyPosition() {
        Shape ints = Shapes.of(Element.INT.layout());
        Shape pair = Shapes.struct(new long[] {1, 2}, new long[] {0, 8}, new Shape[] {ints, Shapes.of(JAVA_DOUBLE)});
        Shape record = Shapes.struct(new long[] {3, 1}, new long[] {0, 80}, new Shape[] {pair, Shapes.of(JAVA_FLOAT)});
        Shape type = Shapes.vector(4, 2, 3, record.extent(), record);
        var all = new TreeMap<Long, Element>();
        for (Cursor cursor = new Cursor(type);
                cursor.position() < type.size();
                cursor.advance(cursor.element().bytes())) {
            all.put(cursor.position(), cursor.element());
        }
        assertThat(all).hasSize(4 * 2 * 10);
        for (long first : all.keySet()) {
            for (long last : all.tailMap(first).keySet()) {
                var shown = new TreeMap<Long, Element>();
                type.visitElements(
                        first, (int) (last - first) + all.get(last).bytes(), (element, at, bytes, stride, count) -> {
                            for (long run = 0; run < count; run++) {
                                for (int within = 0; within < bytes; within += element.bytes()) {
                                    assertThat(shown.put(first + at + run * stride + within, element))
                                            .isNull();
                                }
                            }
                        });
                assertThat(shown).isEqualTo(all.subMap(first, true, last, true));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void anAccumulateOfRecordsCombinesEachFieldAsItsOwnElement(MemoryKind kind) {
        Element[] fields = {Element.INT, Element.DOUBLE, Element.FLOAT, Element.LONG, Element.INT};
        long[] offsets = {0, 8, 20, 24, 36};
        Shape[] types =
                Arrays.stream(fields).map(field -> Shapes.of(field.layout())).toArray(Shape[]::new);
        Shape record = Shapes.struct(new long[] {1, 1, 1, 1, 1}, offsets, types);
        // The data is longer than several stages.
        int count = 1000;
        Shape type = Shapes.contiguous(count, record);
        Random random = new Random(1);
        for (Op op : List.of(Op.SUM, Op.MAX, Op.REPLACE)) {
            byte[] before = new byte[(int) type.highest()];
            byte[] expected = new byte[before.length];
            byte[] values = new byte[(int) type.size()];
            for (int i = 0, at = 0; i < count * fields.length; i++) {
                Element field = fields[i % fields.length];
                int offset = (int) (i / fields.length * record.extent() + offsets[i % fields.length]);
                byte[] old = values(field, field.bytes(), random);
                byte[] value = values(field, field.bytes(), random);
                // This keeps out NaNs, whose bits need not be kept.
                old[field.bytes() - 1] = (byte) (0x40 - i % 3);
                value[field.bytes() - 1] = (byte) (0x40 - i % 2);
                System.arraycopy(old, 0, before, offset, old.length);
                System.arraycopy(combined(field, op, old, value), 0, expected, offset, old.length);
                System.arraycopy(value, 0, values, at, value.length);
                at += value.length;
            }

            MemorySegment memory = kind.holding(before);
            Span source = span(MemorySegment.ofArray(values));
            kernels.accumulate(
                    stripes,
                    KernelsTest::pause,
                    Span.of(memory, 0, type),
                    Element.BYTE,
                    op,
                    source,
                    null,
                    values.length);

            assertThat(memory.toArray(JAVA_BYTE)).as("%s", op).isEqualTo(expected);
        }
    }

    @Test
    void accumulatesOverManyStripesAreAtomicWithEachOther() {
        int count = 600;
        int rounds = 300;
        Shape element = Shapes.of(JAVA_LONG);
        long[] ones = LongStream.generate(() -> 1).limit(count).toArray();
        Shape column = Shapes.vector(count, 1, 128, Long.BYTES, element);
        Shape shuffled = Shapes.indexed(ones, shuffledSlots(count, 128, true, new Random(1)), Long.BYTES, element);
        MemorySegment memory = Arena.ofAuto().allocate(column.highest(), Long.BYTES);
        List<CompletableFuture<Void>> threads = new ArrayList<>();
        for (Shape type : List.of(column, shuffled, element)) {
            Runnable adds = () -> {
                Span target = new Span();
                Span source = new Span();
                for (long done = 0; done < (long) rounds * count; done += type.size() / Long.BYTES) {
                    target.reset(memory, done % count * 1024, type);
                    source.resetArray(ones, Element.LONG, 0);
                    kernels.accumulate(
                            stripes, KernelsTest::pause, target, Element.LONG, Op.SUM, source, null, type.size());
                }
            };
            threads.add(CompletableFuture.runAsync(adds, task -> new Thread(task).start()));
        }
        threads.forEach(CompletableFuture::join);
        for (long i = 0; i < count; i++) {
            assertThat(memory.get(JAVA_LONG, i * 1024)).isEqualTo(3L * rounds);
        }
    }

    @Test
    void anAccumulateStopsAtABusyStripeAndHoldsNoOther() {
        Shape column = Shapes.vector(8, 1, Stripes.BLOCK, 1, Shapes.of(JAVA_LONG));
        Span target = Span.of(Arena.ofAuto().allocate(column.highest(), Long.BYTES), 0, column);
        MemorySegment values = MemorySegment.ofArray(new long[8]);
        assertThat(stripes.tryLock(5 * Stripes.BLOCK)).isTrue();

        assertThat(kernels.tryAccumulate(stripes, target, Element.LONG, Op.SUM, values, 0, null, 0, 64))
                .isEqualTo(40);

        assertThat(target.offset()).isEqualTo(5 * Stripes.BLOCK);
        for (int block = 0; block < 8; block++) {
            assertThat(stripes.isFree(block * Stripes.BLOCK)).isEqualTo(block != 5);
        }
    }

    @Test
    void trialsOfALoopLeaveTheDataAlone() {
        long[] ones = LongStream.generate(() -> 1).limit(1 << 15).toArray();
        MemorySegment sums = Arena.ofAuto().allocate(JAVA_LONG, ones.length);
        // Twice the data after which trials begin.
        int rounds = 2048;
        for (int round = 0; round < rounds; round++) {
            cold.combine(Element.LONG, Op.SUM, sums, 0, MemorySegment.ofArray(ones), 0, sums.byteSize());
        }
        assertThat(Arrays.stream(sums.toArray(JAVA_LONG)).distinct()).containsExactly((long) rounds);
    }

    @Test
    @Tag("large")
    void viewsReachEveryPartOfMemoryBeyondTwoGibibytes() {
        long stride = 300L << 20;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocate(8 * stride + 8, Long.BYTES);
            MemorySegment values =
                    MemorySegment.ofArray(LongStream.rangeClosed(1, 9).toArray());
            Shape down = Shapes.vector(9, 1, -stride, 1, Shapes.of(JAVA_LONG));
            kernels.accumulate(
                    stripes,
                    KernelsTest::pause,
                    Span.of(memory, 8 * stride, down),
                    Element.LONG,
                    Op.SUM,
                    span(values),
                    null,
                    72);
            for (int i = 0; i < 9; i++) {
                kernels.combine(Element.LONG, Op.PRODUCT, memory, (8 - i) * stride, values, 8L * i, 8);
                assertThat(memory.get(JAVA_LONG, (8 - i) * stride)).isEqualTo((i + 1L) * (i + 1));
            }
        }
    }

    private static void pause(long offset) {
        LockSupport.parkNanos(1);
    }

    private static Span span(MemorySegment memory) {
        return Span.of(memory, 0, null);
    }

    private static long[] shuffledSlots(int count, int width, boolean shuffle, Random random) {
        List<Long> slots = new ArrayList<>(
                LongStream.range(0, count).map(i -> i * width).boxed().toList());
        if (shuffle) {
            Collections.shuffle(slots, random);
        }
        return slots.stream().mapToLong(Long::longValue).toArray();
    }

    private static List<Op> operations(Element element) {
        return Arrays.stream(Op.values())
                .filter(op -> Scalars.supports(element, op))
                .toList();
    }

    /** Returns the whole elements that cover a size, many of them at the edges of their range. */
    private static byte[] values(Element element, int size, Random random) {
        byte[] bytes = new byte[Math.ceilDiv(size, element.bytes()) * element.bytes()];
        MemorySegment memory = MemorySegment.ofArray(bytes);
        for (int at = 0; at < bytes.length; at += element.isInteger() ? 1 : element.bytes()) {
            int draw = random.nextInt();
            if (element.isInteger()) {
                bytes[at] = draw < 0 ? (byte) draw : EDGE_BYTES[draw % EDGE_BYTES.length];
            } else {
                double real = draw < 0 ? draw / 1e7 + 100 : REALS[draw % REALS.length];
                long bits =
                        element == Element.DOUBLE ? Double.doubleToLongBits(real) : Float.floatToIntBits((float) real);
                Scalars.store(element, memory, at, bits);
            }
        }
        return bytes;
    }

    private static byte[] combined(Element element, Op op, byte[] left, byte[] right) {
        byte[] result = left.clone();
        MemorySegment into = MemorySegment.ofArray(result);
        MemorySegment values = MemorySegment.ofArray(right);
        for (int at = 0; at < left.length; at += element.bytes()) {
            long bits =
                    Scalars.combine(element, op, Scalars.load(element, into, at), Scalars.load(element, values, at));
            Scalars.store(element, into, at, bits);
        }
        return result;
    }

    /** Compares bit for bit, but for the sign and payload of a NaN, which Java leaves open. */
    private static void assertSame(Element element, MemorySegment actual, byte[] expected, String what) {
        MemorySegment found = MemoryKind.NATIVE.holding(actual.toArray(JAVA_BYTE));
        MemorySegment wanted = MemoryKind.NATIVE.holding(expected);
        long mismatch = switch (element) {
            case DOUBLE -> Arrays.mismatch(found.toArray(JAVA_DOUBLE), wanted.toArray(JAVA_DOUBLE));
            case FLOAT -> Arrays.mismatch(found.toArray(JAVA_FLOAT), wanted.toArray(JAVA_FLOAT));
            default -> found.mismatch(wanted);
        };
        assertThat(mismatch).as(what).isEqualTo(-1);
    }
}
