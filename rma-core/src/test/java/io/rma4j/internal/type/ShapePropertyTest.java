package io.rma4j.internal.type;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.rma4j.internal.memory.MemoryKind;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.ListedType.Entry;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Checks random nested datatypes against a plain list of offsets. */
class ShapePropertyTest {
    private static final int SEEDS = Integer.getInteger("seeds", 3000);

    private interface Property {
        void check(ListedType listed, Shape shape, Random random);
    }

    @Test
    void sizeAndBoundsFollowTheList() {
        forAll((listed, shape, _) -> {
            assertEquals(listed.bytes(1).size(), shape.size());
            assertEquals(listed.lowerBound(), shape.lowerBound());
            assertEquals(listed.extent(), shape.extent());
            assertEquals(listed.lowest(), shape.lowest());
            assertEquals(listed.highest(), shape.highest());
        });
    }

    @Test
    void elementsAndAlignmentFollowTheList() {
        forAll((listed, shape, _) -> {
            List<Element> kinds =
                    listed.entries().stream().map(Entry::element).distinct().toList();
            if (!kinds.isEmpty()) {
                assertEquals(kinds.size() == 1 ? kinds.getFirst() : null, shape.element());
                assertEquals(kinds.stream().mapToInt(Element::bytes).max().orElseThrow(), shape.alignment());
                assertEquals(kinds.contains(Element.DOUBLE), shape.hasFloatingPoint());
            }
            assertEquals(
                    listed.entries().stream()
                            .allMatch(e -> e.offset() % e.element().bytes() == 0),
                    shape.isAligned());
        });
    }

    @Test
    void overlapAndDensityAreExact() {
        forAll((listed, shape, _) -> {
            long[] offsets = listed.bytes(1).stream().mapToLong(Entry::offset).toArray();
            long distinct =
                    listed.bytes(1).stream().mapToLong(Entry::offset).distinct().count();
            assertEquals(distinct < offsets.length, shape.overlapsItself());
            assertEquals(
                    IntStream.range(0, offsets.length).allMatch(i -> offsets[i] == offsets[0] + i), shape.isDense());
        });
    }

    @Test
    void cursorWalksAndSeeksThroughRepeatedCopies() {
        forAll((listed, shape, random) -> {
            List<Entry> bytes = listed.bytes(3);
            Cursor cursor = new Cursor(shape);
            int position = 0;
            for (int step = 0; step < 100 && position < bytes.size(); step++) {
                assertEquals(position, cursor.position());
                assertTrue(cursor.run() > 0);
                for (int i = 0; i < cursor.run(); i++) {
                    assertEquals(bytes.get(position + i), new Entry(cursor.offset() + i, cursor.element()));
                }
                if (random.nextInt(8) == 0) {
                    position = random.nextInt(bytes.size());
                    cursor.seek(position);
                } else {
                    int taken = random.nextBoolean() ? (int) cursor.run() : random.nextInt((int) cursor.run());
                    position += taken;
                    cursor.advance(taken);
                }
            }
        });
    }

    @Test
    void seekingByOffsetFindsTheFirstByteAtOrAboveIt() {
        forAll((listed, shape, random) -> {
            long[] offsets = listed.bytes(3).stream().mapToLong(Entry::offset).toArray();
            if (offsets.length == 0) {
                return;
            }
            boolean ascending = IntStream.range(1, offsets.length).allMatch(i -> offsets[i] > offsets[i - 1]);
            assertEquals(ascending, shape.repeatedOrder().implies(Order.ASCENDING));
            Cursor cursor = new Cursor(shape);
            int expected = 0;
            long target = offsets[0] - 3;
            while (ascending && target <= offsets[offsets.length - 1]) {
                while (offsets[expected] < target) {
                    expected++;
                }
                cursor.seekOffset(target);
                assertEquals(expected, cursor.position());
                assertEquals(offsets[expected], cursor.offset());
                target += random.nextLong(1 + shape.extent() / 2) + random.nextInt(3);
            }
        });
    }

    @Test
    void packAndUnpackMoveExactlyTheListedBytes() {
        forAll((listed, shape, random) -> {
            int[] offsets =
                    listed.bytes(3).stream().mapToInt(e -> (int) e.offset()).toArray();
            int base = 8 - (IntStream.of(offsets).min().orElse(0) & -8);
            byte[] memory = new byte[base + IntStream.of(offsets).max().orElse(0) + 2];
            random.nextBytes(memory);
            Shape copies = Shapes.contiguous(3, shape);
            MemorySegment between = MemoryKind.random(random).holding(new byte[offsets.length]);
            Span packer = Span.of(MemoryKind.random(random).holding(memory), base, copies);
            Span unpacker = Span.of(MemoryKind.random(random).holding(new byte[memory.length]), base, copies);
            while (packer.position() < offsets.length) {
                long at = packer.position();
                long bytes = random.nextLong(offsets.length - at + 1);
                packer.read(between, at, bytes);
                unpacker.write(between, at, bytes);
            }
            byte[] packed = between.toArray(JAVA_BYTE);
            byte[] unpacked = unpacker.memory().toArray(JAVA_BYTE);
            byte[] expected = new byte[memory.length];
            for (int i = 0; i < offsets.length; i++) {
                assertEquals(memory[base + offsets[i]], packed[i]);
                expected[base + offsets[i]] = packed[i];
            }
            assertArrayEquals(expected, unpacked);
        });
    }

    @Test
    void decodingGivesAnEqualType() {
        forAll((_, shape, _) -> {
            byte[] encoded = ShapeCodec.encode(shape);
            Shape decoded = ShapeCodec.decode(encoded);
            assertEquals(encoded.length, shape.encodedSize());
            assertEquals(shape, decoded);
            assertEquals(shape.hashCode(), decoded.hashCode());
        });
    }

    @Test
    void damagedEncodingsAreRefusedOrHarmless() {
        forAll((_, shape, random) -> {
            byte[] encoded = ShapeCodec.encode(shape);
            byte[] cut = Arrays.copyOf(encoded, random.nextInt(encoded.length));
            assertThrows(IllegalArgumentException.class, () -> ShapeCodec.decode(cut));
            for (int i = 0; i < 4; i++) {
                encoded[random.nextInt(encoded.length)] ^= (byte) (1 << random.nextInt(8));
                ShapeCodecFuzzer.fuzzerTestOneInput(encoded);
            }
        });
    }

    private static void forAll(Property property) {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed * 0x9E3779B97F4A7C15L);
            ListedType listed = ListedType.random(random, random.nextInt(1, 5));
            try {
                property.check(listed, Shape.of(listed.type()), random);
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed + ": " + listed.type(), e);
            }
        }
    }
}
