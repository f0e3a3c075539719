package io.rma4j.bench.sweep;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.datatype.Datatype;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * A datatype, beside its blocks in longs for a plain loop. The data begins at offset 0, and fills at least a {@link
 * #SPREAD}th of the memory that it spans. A block of one int is listed as a long.
 */
@SuppressWarnings("ArrayRecordComponent") // Patterns are never compared.
record BlockPattern(Datatype type, int[] offsets, int[] lengths) {
    static final int SPREAD = 4;
    static final List<String> SHAPES = List.of(
            "contiguous",
            "rows",
            "short rows",
            "box",
            "ragged",
            "column",
            "reversed",
            "column of ints",
            "records",
            "irregular",
            "shuffled");

    private static final Datatype LONG = Datatype.of(JAVA_LONG);
    private static final Datatype INT = Datatype.of(JAVA_INT);

    /** Returns one of the {@link #SHAPES} for a number of bytes that is a power of two, from 256 on. */
    static BlockPattern of(String shape, long bytes) {
        int words = (int) bytes / Long.BYTES;
        Random random = new Random(words);
        int[] starts = IntStream.range(0, words).map(i -> SPREAD * i).toArray();
        return switch (shape) {
            case "contiguous" -> even(Datatype.contiguous(words, LONG), 1, words, 0);
            case "rows" -> even(Datatype.vector(words / 32, 32, 64, LONG), words / 32, 32, 64);
            case "short rows" -> even(Datatype.vector(words / 4, 4, 16, LONG), words / 4, 4, 16);
            case "box" -> {
                long[] sizes = {words / 16, 8, 8};
                Datatype box = Datatype.subarray(sizes, new long[] {words / 16, 4, 4}, new long[3], LONG);
                int[] rows = IntStream.range(0, words / 4)
                        .map(i -> i / 4 * 64 + i % 4 * 8)
                        .toArray();
                yield new BlockPattern(box, rows, filled(words / 4, 4));
            }
            case "ragged" -> {
                // Each two blocks hold eight words together.
                int[] lengths = new int[words / 4];
                Arrays.setAll(lengths, i -> i % 2 == 0 ? random.nextInt(1, 8) : 8 - lengths[i - 1]);
                yield listed(
                        IntStream.range(0, lengths.length)
                                .map(i -> 16 * i + random.nextInt(8))
                                .toArray(),
                        lengths);
            }
            case "column" -> even(Datatype.vector(words, 1, SPREAD, LONG), words, 1, SPREAD);
            case "reversed" ->
                listed(IntStream.range(0, words).map(i -> starts[words - 1 - i]).toArray(), filled(words, 1));
            case "column of ints" -> even(Datatype.vector(2L * words, 1, SPREAD, INT), 2 * words, 1, SPREAD / 2);
            case "records" -> {
                Datatype fields = Datatype.struct(new long[] {1, 1, 1}, new long[] {0, 8, 24}, INT, LONG, INT);
                int[] places = IntStream.range(0, words / 2 * 3)
                        .map(i -> i / 3 * 4 + i % 3 * 3 / 2)
                        .toArray();
                yield new BlockPattern(Datatype.contiguous(words / 2, fields), places, filled(places.length, 1));
            }
            case "irregular" ->
                listed(
                        Arrays.stream(starts)
                                .map(at -> at + random.nextInt(SPREAD - 1))
                                .toArray(),
                        filled(words, 1));
            default -> {
                List<Integer> order =
                        Arrays.asList(Arrays.stream(starts).boxed().toArray(Integer[]::new));
                Collections.shuffle(order, random);
                yield listed(order.stream().mapToInt(Integer::intValue).toArray(), filled(words, 1));
            }
        };
    }

    private static BlockPattern even(Datatype type, int count, int length, int stride) {
        return new BlockPattern(
                type, IntStream.range(0, count).map(i -> i * stride).toArray(), filled(count, length));
    }

    private static BlockPattern listed(int[] offsets, int[] lengths) {
        long[] blockLengths = Arrays.stream(lengths).asLongStream().toArray();
        return new BlockPattern(
                Datatype.indexed(
                        blockLengths, Arrays.stream(offsets).asLongStream().toArray(), LONG),
                offsets,
                lengths);
    }

    private static int[] filled(int count, int value) {
        int[] values = new int[count];
        Arrays.fill(values, value);
        return values;
    }
}
