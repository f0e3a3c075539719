package io.rma4j.internal.type;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.rma4j.datatype.Datatype;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A random datatype beside its meaning as MPI defines it: a plain list of elements, and of bound markers. */
record ListedType(Datatype type, List<Entry> entries, List<Marker> markers) {
    private static final List<ValueLayout> LAYOUTS = List.of(JAVA_BYTE, JAVA_SHORT, JAVA_INT, JAVA_LONG, JAVA_DOUBLE);

    record Entry(long offset, Element element) {}

    record Marker(long lower, long upper) {}

    static ListedType random(Random random, int depth) {
        if (depth == 0) {
            ValueLayout layout = LAYOUTS.get(random.nextInt(LAYOUTS.size()));
            return new ListedType(Datatype.of(layout), List.of(new Entry(0, Element.of(layout))), List.of());
        }
        ListedType inner = random(random, depth - 1);
        return switch (random.nextInt(8)) {
            case 0 -> inner.contiguous(count(random));
            case 1, 2 -> inner.vector(random);
            case 3, 4 -> inner.indexed(random);
            case 5 -> inner.subarray(random);
            case 6 -> inner.resized(random.nextLong(-8, 9), random.nextLong(-8, 40));
            default -> inner.struct(random, depth);
        };
    }

    long lowest() {
        return entries.stream().mapToLong(Entry::offset).min().orElse(0);
    }

    long highest() {
        return entries.stream()
                .mapToLong(entry -> entry.offset() + entry.element().bytes())
                .max()
                .orElse(0);
    }

    long lowerBound() {
        return markers.stream().mapToLong(Marker::lower).min().orElse(lowest());
    }

    long extent() {
        int alignment =
                entries.stream().mapToInt(e -> e.element().bytes()).max().orElse(1);
        long padded = lowest() + Math.ceilDiv(highest() - lowest(), alignment) * alignment;
        return markers.stream().mapToLong(Marker::upper).max().orElse(padded) - lowerBound();
    }

    /** Returns one entry for each byte of so many copies. */
    List<Entry> bytes(int copies) {
        List<Entry> bytes = new ArrayList<>();
        long extent = extent();
        for (int copy = 0; copy < copies; copy++) {
            for (Entry entry : entries) {
                for (int i = 0; i < entry.element().bytes(); i++) {
                    bytes.add(new Entry(copy * extent + entry.offset() + i, entry.element()));
                }
            }
        }
        return bytes;
    }

    private ListedType contiguous(long count) {
        return blank(Datatype.contiguous(count, type)).withBlock(this, 0, count);
    }

    private ListedType vector(Random random) {
        long count = count(random);
        long length = count(random);
        boolean inBytes = random.nextBoolean();
        long stride = inBytes ? random.nextLong(-100, 200) : random.nextLong(-6, 9);
        ListedType result = blank(
                inBytes
                        ? Datatype.vectorBytes(count, length, stride, type)
                        : Datatype.vector(count, length, stride, type));
        for (long i = 0; i < count; i++) {
            result.withBlock(this, i * stride * (inBytes ? 1 : extent()), length);
        }
        return result;
    }

    private ListedType indexed(Random random) {
        int count = count(random);
        boolean inBytes = random.nextBoolean();
        long[] lengths = random.longs(count, 0, 3).toArray();
        long[] offsets = random.longs(count, -4, inBytes ? 100 : 12).toArray();
        ListedType result = blank(
                inBytes ? Datatype.indexedBytes(lengths, offsets, type) : Datatype.indexed(lengths, offsets, type));
        for (int i = 0; i < count; i++) {
            result.withBlock(this, offsets[i] * (inBytes ? 1 : extent()), lengths[i]);
        }
        return result;
    }

    private ListedType subarray(Random random) {
        long[] subsizes = {count(random), random.nextLong(1, 3)};
        long[] starts = random.longs(2, 0, 3).toArray();
        long[] sizes = {starts[0] + subsizes[0] + random.nextInt(2), starts[1] + subsizes[1] + random.nextInt(2)};
        ListedType result = blank(Datatype.subarray(sizes, subsizes, starts, type));
        for (long row = starts[0]; row < starts[0] + subsizes[0]; row++) {
            result.withBlock(this, (row * sizes[1] + starts[1]) * extent(), subsizes[1]);
        }
        return new ListedType(result.type, result.entries, List.of(new Marker(0, sizes[0] * sizes[1] * extent())));
    }

    private ListedType resized(long lower, long extent) {
        return new ListedType(type.resized(lower, extent), entries, List.of(new Marker(lower, lower + extent)));
    }

    private ListedType struct(Random random, int depth) {
        List<ListedType> fields = List.of(this, random(random, random.nextInt(depth)), this);
        long[] lengths = random.longs(3, 0, 3).toArray();
        long[] offsets = random.longs(3, -4, 30).map(offset -> offset * 4).toArray();
        ListedType result = blank(Datatype.struct(lengths, offsets, type, fields.get(1).type, type));
        for (int i = 0; i < 3; i++) {
            result.withBlock(fields.get(i), offsets[i], lengths[i]);
        }
        return result;
    }

    private static int count(Random random) {
        return random.nextInt(25) == 0 ? 0 : random.nextInt(1, 5);
    }

    private static ListedType blank(Datatype type) {
        return new ListedType(type, new ArrayList<>(), new ArrayList<>());
    }

    private ListedType withBlock(ListedType part, long offset, long copies) {
        long extent = part.extent();
        for (long i = 0; i < copies; i++) {
            long at = offset + i * extent;
            part.entries.forEach(entry -> entries.add(new Entry(at + entry.offset(), entry.element())));
            part.markers.forEach(marker -> markers.add(new Marker(at + marker.lower(), at + marker.upper())));
        }
        return this;
    }
}
