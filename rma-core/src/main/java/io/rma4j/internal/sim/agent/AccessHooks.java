package io.rma4j.internal.sim.agent;

import io.rma4j.internal.sim.memory.AccessListener;
import io.rma4j.internal.sim.memory.AccessListener.Mode;
import io.rma4j.internal.sim.memory.AddressRange;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What rewritten code calls before it accesses an array or a segment. An access that is about to throw is ignored, and
 * outside a simulation every one is.
 */
public final class AccessHooks {
    // The flags that describe an access.
    static final int STORE = 1;
    static final int POLL = 2;
    static final int ATOMIC = 4;

    /** A segment's {@code from} counts elements, as an array's always does, and not bytes. */
    static final int INDEXED = 8;

    /** The {@code count} is an end. */
    static final int UNTIL = 16;

    /** Stands for a count that goes to the end of the memory. */
    static final long ALL = Long.MAX_VALUE;

    // Plain, so that the compiler can move the test out of a loop. A run's threads start after it has been added, and
    // the list is immutable.
    private static List<AccessListener> listeners = List.of();

    private AccessHooks() {}

    /** Adds the listener of a run whose threads have not started yet. */
    public static synchronized void add(AccessListener listener) {
        listeners = Stream.concat(listeners.stream(), Stream.of(listener)).toList();
    }

    public static synchronized void remove(AccessListener listener) {
        listeners = listeners.stream().filter(other -> !other.equals(listener)).toList();
    }

    /** Reports an access to one element of an array. */
    public static void element(@Nullable Object array, int index, int flags, String line) {
        if (!listeners.isEmpty()) {
            report(array, index, 1, null, flags, line);
        }
    }

    /**
     * Reports an access to {@code count} units of an array or a segment.
     *
     * @param unit for a segment: a layout, a segment whose size is the unit, or null for a byte
     */
    public static void range(
            @Nullable Object memory, long from, long count, @Nullable Object unit, int flags, String line) {
        if (!listeners.isEmpty()) {
            report(memory, from, count, unit, flags, line);
        }
    }

    private static void report(
            @Nullable Object memory, long from, long count, @Nullable Object unit, int flags, String line) {
        for (AccessListener listener : listeners) {
            AddressRange range = listener.ownsCurrentThread() ? locate(memory, from, count, unit, flags) : null;
            if (range != null) {
                listener.access(mode(flags), range, line);
            }
        }
    }

    private static Mode mode(int flags) {
        if ((flags & ATOMIC) != 0) {
            return Mode.ATOMIC;
        }
        return (flags & STORE) != 0 ? Mode.STORE : (flags & POLL) != 0 ? Mode.POLL : Mode.LOAD;
    }

    private static @Nullable AddressRange locate(
            @Nullable Object memory, long from, long count, @Nullable Object unit, int flags) {
        long units = (flags & UNTIL) != 0 ? count - from : count;
        if (memory instanceof MemorySegment segment) {
            long size = segment.byteSize();
            long each = unit instanceof MemoryLayout layout
                    ? layout.byteSize()
                    : unit instanceof MemorySegment other ? other.byteSize() : 1;
            long offset = (flags & INDEXED) != 0 ? times(from, each) : from;
            long bytes = count == ALL ? size - offset : times(units, each);
            return isWithin(offset, bytes, size) ? AddressRange.of(segment, offset, bytes) : null;
        }
        if (memory == null || !memory.getClass().isArray() || memory instanceof Object[]) {
            return null;
        }
        int length = Array.getLength(memory);
        int each = AddressRange.elementBytes(memory);
        long elements = count == ALL ? length - from : units;
        return isWithin(from, elements, length)
                ? new AddressRange(memory, from * each, (from + elements) * each)
                : null;
    }

    /** Returns the product, or -1 if it overflows. */
    private static long times(long count, long size) {
        return Math.multiplyHigh(count, size) == 0 ? count * size : -1;
    }

    private static boolean isWithin(long from, long count, long size) {
        return from >= 0 && count > 0 && count <= size - from;
    }
}
