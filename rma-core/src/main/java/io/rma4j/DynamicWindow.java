package io.rma4j;

import java.lang.foreign.MemorySegment;

/**
 * A window to which each rank attaches memory, and from which it detaches it, while the window lives.
 *
 * <p>Only the target knows what is attached, so it refuses an access that does not lie within one attached segment, and
 * changes nothing. The origin gets an {@link IndexOutOfBoundsException} from the read itself, or for a write from the
 * flush, unlock, complete, fence or close that covers it. That call still takes effect, and the window stays usable. In
 * a call with many indices, each element is an access of its own, so those that are attached still take effect.
 *
 * <p>{@link #local} is empty, {@link #mapped} gives nothing, and {@link #length} is the bound on all indexes.
 */
public interface DynamicWindow extends Window {
    /**
     * Attaches memory at this rank, without involving the others. Any thread may call it.
     *
     * @return the index of the memory's first element, for other ranks to use. It is never 0, and never given again.
     * @throws IllegalArgumentException if the memory is confined, read-only, or overlaps memory that is attached
     * @throws IllegalStateException if the window or the memory is closed
     */
    long attach(MemorySegment memory);

    /**
     * Detaches memory. Nobody touches it once this returns. Any thread may call it.
     *
     * @param index what {@link #attach} returned
     * @throws IllegalArgumentException if nothing is attached at that index
     */
    void detach(long index);
}
