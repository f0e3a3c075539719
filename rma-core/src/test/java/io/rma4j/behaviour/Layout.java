package io.rma4j.behaviour;

import io.rma4j.datatype.Datatype;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** A datatype beside the plain list of its elements' offsets, which count elements. */
@SuppressWarnings("ArrayRecordComponent") // Layouts are never compared.
record Layout(Datatype type, long[] offsets) {
    private static final int MOST_ELEMENTS = 3_000;

    /** Returns a random nested type that is not empty and does not overlap itself. */
    static Layout random(Numeric element, SplittableRandom random) {
        while (true) {
            Layout layout = new Maker(element, random).nested(random.nextInt(1, 5));
            if (layout.count() > 0
                    && layout.count() <= MOST_ELEMENTS
                    && layout.highest() - layout.lowest() < 10L * MOST_ELEMENTS
                    && LongStream.of(layout.offsets).distinct().count() == layout.count()) {
                return layout;
            }
        }
    }

    int count() {
        return offsets.length;
    }

    long lowest() {
        return LongStream.of(offsets).min().orElse(0);
    }

    long highest() {
        return LongStream.of(offsets).max().orElse(0);
    }

    /** Returns copies of this layout, end to end from offset 0. */
    Layout tiled(Numeric element, int copies) {
        long span = highest() - lowest() + 1;
        long shift = -lowest();
        Datatype shifted = Datatype.indexedBytes(new long[] {1}, new long[] {shift * element.bytes()}, type);
        return new Layout(
                Datatype.contiguous(copies, shifted.resized(0, span * element.bytes())),
                placed(LongStream.range(0, copies).map(copy -> copy * span + shift)));
    }

    private long[] placed(LongStream starts) {
        return starts.flatMap(start -> LongStream.of(offsets).map(offset -> start + offset))
                .toArray();
    }

    private record Maker(Numeric element, SplittableRandom random) {
        Layout nested(int depth) {
            if (depth == 0) {
                return new Layout(Datatype.of(element.layout()), new long[] {0});
            }
            Layout inner = nested(depth - 1);
            long extent = inner.type.extent() / element.bytes();
            return switch (random.nextInt(7)) {
                case 0 -> contiguous(inner, extent);
                case 1 -> vector(inner, extent, false);
                case 2 -> vector(inner, extent, true);
                case 3 -> indexed(inner, extent);
                case 4 -> subarray(inner, extent);
                case 5 -> struct(inner, nested(depth - 1));
                default -> resized(inner, extent);
            };
        }

        private Layout contiguous(Layout inner, long extent) {
            int count = random.nextInt(1, 9);
            return new Layout(Datatype.contiguous(count, inner.type), inner.placed(block(0, count, extent)));
        }

        private Layout vector(Layout inner, long extent, boolean inBytes) {
            int count = random.nextInt(1, 8);
            int length = random.nextInt(1, 4);
            long stride = (length + random.nextLong(3)) * (random.nextInt(5) == 0 ? -1 : 1);
            long step = stride * extent + (inBytes ? Long.signum(stride) : 0);
            Datatype type = inBytes
                    ? Datatype.vectorBytes(count, length, step * element.bytes(), inner.type)
                    : Datatype.vector(count, length, stride, inner.type);
            return new Layout(
                    type, inner.placed(LongStream.range(0, count).flatMap(i -> block(i * step, length, extent))));
        }

        private Layout indexed(Layout inner, long extent) {
            int count = random.nextInt(1, 5);
            long[] lengths = random.longs(count, 0, 4).toArray();
            long[] starts = random.longs(count, -3, 14).toArray();
            return new Layout(
                    Datatype.indexed(lengths, starts, inner.type),
                    inner.placed(LongStream.range(0, count)
                            .flatMap(i -> block(starts[(int) i] * extent, lengths[(int) i], extent))));
        }

        private Layout subarray(Layout inner, long extent) {
            long[] sizes = random.longs(2, 1, 6).toArray();
            long[] box =
                    LongStream.of(sizes).map(size -> random.nextLong(size) + 1).toArray();
            long[] starts = {random.nextLong(sizes[0] - box[0] + 1), random.nextLong(sizes[1] - box[1] + 1)};
            return new Layout(
                    Datatype.subarray(sizes, box, starts, inner.type),
                    inner.placed(LongStream.range(starts[0], starts[0] + box[0])
                            .flatMap(row -> block((row * sizes[1] + starts[1]) * extent, box[1], extent))));
        }

        private Layout struct(Layout first, Layout second) {
            // The first field lies after the second, so the order of the data is not the order in memory.
            long start = second.highest() - first.lowest() + random.nextInt(1, 4);
            return new Layout(
                    Datatype.struct(
                            new long[] {1, 1}, new long[] {start * element.bytes(), 0}, first.type, second.type),
                    LongStream.concat(LongStream.of(first.placed(LongStream.of(start))), LongStream.of(second.offsets))
                            .toArray());
        }

        private Layout resized(Layout inner, long extent) {
            long lower = random.nextLong(-2, 3) * element.bytes();
            long wider = Math.max(1, extent + random.nextInt(-2, 4)) * element.bytes();
            return new Layout(inner.type.resized(lower, wider), inner.offsets);
        }

        private static LongStream block(long start, long length, long extent) {
            return LongStream.range(0, length).map(i -> start + i * extent);
        }
    }
}
