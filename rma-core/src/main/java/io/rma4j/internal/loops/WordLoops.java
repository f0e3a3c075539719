package io.rma4j.internal.loops;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * The loops that move words between listed offsets and consecutive places in an array. Each takes the {@code n} offsets
 * from {@code first} on, which count bytes from the index {@code base}. If {@code pack} is true it fills {@code packed}
 * from {@code at} on, and otherwise empties it. They avoid segments, as the JDK's accessors are ten times slower at a
 * call site that has met three classes of segment, and each kind of array has a class of its own.
 */
public final class WordLoops {
    private static final Class<? extends MemorySegment> OF_LONGS =
            MemorySegment.ofArray(new long[0]).getClass();

    private WordLoops() {}

    /**
     * Moves ints in a segment over a {@code long[]}. Only a segment can store to half of an entry, and the cast tells the
     * compiler its class.
     */
    public static void moveHalves(
            boolean pack, MemorySegment longs, long base, int[] offsets, int first, int[] packed, int at, int n) {
        MemorySegment memory = OF_LONGS.cast(longs);
        for (int i = 0; i < n; i++) {
            if (pack) {
                packed[at + i] = memory.get(JAVA_INT_UNALIGNED, base + offsets[first + i]);
            } else {
                memory.set(JAVA_INT_UNALIGNED, base + offsets[first + i], packed[at + i]);
            }
        }
    }

    /** Moves words of the size of the elements of {@code packed}, which is an array of integers. */
    @SuppressWarnings("IfChainToSwitch") // Linking a switch on types takes milliseconds.
    public static void move(
            boolean pack, Object memory, int base, int[] offsets, int first, Object packed, int at, int n) {
        if (memory instanceof ByteBuffer bytes) {
            if (packed instanceof long[] words) {
                move(pack, bytes, base, offsets, first, words, at, n);
            } else if (packed instanceof int[] words) {
                move(pack, bytes, base, offsets, first, words, at, n);
            } else if (packed instanceof short[] words) {
                move(pack, bytes, base, offsets, first, words, at, n);
            } else {
                move(pack, bytes, base, offsets, first, (byte[]) packed, at, n);
            }
        } else if (memory instanceof double[] array) {
            move(pack, array, base, offsets, first, (long[]) packed, at, n);
        } else if (memory instanceof long[] array) {
            move(pack, array, base, offsets, first, (long[]) packed, at, n);
        } else if (memory instanceof float[] array) {
            move(pack, array, base, offsets, first, (int[]) packed, at, n);
        } else if (memory instanceof int[] array) {
            move(pack, array, base, offsets, first, (int[]) packed, at, n);
        } else if (memory instanceof short[] array) {
            move(pack, array, base, offsets, first, (short[]) packed, at, n);
        } else {
            move(pack, (char[]) memory, base, offsets, first, (short[]) packed, at, n);
        }
    }

    private static void move(
            boolean pack, ByteBuffer memory, int base, int[] offsets, int first, long[] packed, int at, int n) {
        for (int i = 0; i < n; i++) {
            if (pack) {
                packed[at + i] = memory.getLong(base + offsets[first + i]);
            } else {
                memory.putLong(base + offsets[first + i], packed[at + i]);
            }
        }
    }

    private static void move(
            boolean pack, ByteBuffer memory, int base, int[] offsets, int first, int[] packed, int at, int n) {
        for (int i = 0; i < n; i++) {
            if (pack) {
                packed[at + i] = memory.getInt(base + offsets[first + i]);
            } else {
                memory.putInt(base + offsets[first + i], packed[at + i]);
            }
        }
    }

    private static void move(
            boolean pack, ByteBuffer memory, int base, int[] offsets, int first, short[] packed, int at, int n) {
        for (int i = 0; i < n; i++) {
            if (pack) {
                packed[at + i] = memory.getShort(base + offsets[first + i]);
            } else {
                memory.putShort(base + offsets[first + i], packed[at + i]);
            }
        }
    }

    private static void move(
            boolean pack, ByteBuffer memory, int base, int[] offsets, int first, byte[] packed, int at, int n) {
        for (int i = 0; i < n; i++) {
            if (pack) {
                packed[at + i] = memory.get(base + offsets[first + i]);
            } else {
                memory.put(base + offsets[first + i], packed[at + i]);
            }
        }
    }

    private static void move(
            boolean pack, double[] memory, int base, int[] offsets, int first, long[] packed, int at, int n) {
        for (int i = 0; i < n; i++) {
            if (pack) {
                packed[at + i] = Double.doubleToRawLongBits(memory[base + (offsets[first + i] >> 3)]);
            } else {
                memory[base + (offsets[first + i] >> 3)] = Double.longBitsToDouble(packed[at + i]);
            }
        }
    }

    private static void move(
            boolean pack, long[] memory, int base, int[] offsets, int first, long[] packed, int at, int n) {
        for (int i = 0; i < n; i++) {
            if (pack) {
                packed[at + i] = memory[base + (offsets[first + i] >> 3)];
            } else {
                memory[base + (offsets[first + i] >> 3)] = packed[at + i];
            }
        }
    }

    private static void move(
            boolean pack, float[] memory, int base, int[] offsets, int first, int[] packed, int at, int n) {
        for (int i = 0; i < n; i++) {
            if (pack) {
                packed[at + i] = Float.floatToRawIntBits(memory[base + (offsets[first + i] >> 2)]);
            } else {
                memory[base + (offsets[first + i] >> 2)] = Float.intBitsToFloat(packed[at + i]);
            }
        }
    }

    private static void move(
            boolean pack, int[] memory, int base, int[] offsets, int first, int[] packed, int at, int n) {
        for (int i = 0; i < n; i++) {
            if (pack) {
                packed[at + i] = memory[base + (offsets[first + i] >> 2)];
            } else {
                memory[base + (offsets[first + i] >> 2)] = packed[at + i];
            }
        }
    }

    private static void move(
            boolean pack, short[] memory, int base, int[] offsets, int first, short[] packed, int at, int n) {
        for (int i = 0; i < n; i++) {
            if (pack) {
                packed[at + i] = memory[base + (offsets[first + i] >> 1)];
            } else {
                memory[base + (offsets[first + i] >> 1)] = packed[at + i];
            }
        }
    }

    private static void move(
            boolean pack, char[] memory, int base, int[] offsets, int first, short[] packed, int at, int n) {
        for (int i = 0; i < n; i++) {
            if (pack) {
                packed[at + i] = (short) memory[base + (offsets[first + i] >> 1)];
            } else {
                memory[base + (offsets[first + i] >> 1)] = (char) packed[at + i];
            }
        }
    }
}
