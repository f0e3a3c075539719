package io.rma4j.internal.sim.memory;

import java.lang.foreign.MemorySegment;

/**
 * Bytes of an array or of native memory, however many segments show them.
 *
 * @param base the array, or {@link #NATIVE}; it is compared by identity
 */
public record AddressRange(Object base, long from, long to) {
    private static final Object NATIVE = new Object();

    public static AddressRange of(MemorySegment memory, long offset, long bytes) {
        // A read-only segment hides its array, and so matches only itself.
        Object base = memory.isNative() ? NATIVE : memory.heapBase().orElse(memory);
        return new AddressRange(base, memory.address() + offset, memory.address() + offset + bytes);
    }

    /** Returns the size of an element of the array, or 1 for native memory. */
    public static int elementBytes(Object base) {
        if (base instanceof long[] || base instanceof double[]) {
            return Long.BYTES;
        }
        if (base instanceof int[] || base instanceof float[]) {
            return Integer.BYTES;
        }
        return base instanceof short[] || base instanceof char[] ? Short.BYTES : 1;
    }
}
