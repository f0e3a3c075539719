package io.rma4j.internal.memory;

import io.rma4j.internal.loops.ElementLoops;
import io.rma4j.internal.type.BlockVisitor;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Direct buffers over a stretch of writable native memory. Loops run on these, as they are of one class whether or not
 * the memory is mapped, and the compiler vectorises loops on them, which on segments it does only for integers. For
 * one thread.
 */
final class BufferView {
    private static final long REACH = BlockVisitor.REACH;

    final MemorySegment memory;
    final ByteBuffer bytes;

    private final MemorySegment.Scope scope;
    private final long address;
    private final @Nullable Buffer[] typed = new Buffer[Element.COUNT];

    BufferView(MemorySegment memory) {
        this.memory = memory;
        bytes = memory.asByteBuffer().order(ByteOrder.nativeOrder());
        scope = memory.scope();
        address = memory.address();
    }

    static boolean suits(MemorySegment memory) {
        return Copies.isNative(memory) && !memory.isReadOnly();
    }

    /** Returns the index in {@link #bytes} of an offset in a segment that this view was got for. */
    int indexOf(MemorySegment memory, long offset) {
        return (int) (memory.address() + offset - address);
    }

    /** Returns the buffer of doubles, floats, longs or ints. */
    Buffer as(Element element) {
        Buffer buffer = typed[element.code()];
        if (buffer == null) {
            buffer = ElementLoops.view(bytes, element);
            typed[element.code()] = buffer;
        }
        return buffer;
    }

    /**
     * The views that one thread used last. They are found by the address at which they end, so slices that only begin
     * later share one. They are held weakly, so that they keep no memory from being collected.
     */
    static final class Cache {
        private static final int MOST_KEPT = 32;

        private final long[] keys = new long[MOST_KEPT];
        private final @Nullable WeakReference<?>[] views = new WeakReference<?>[MOST_KEPT];
        private int oldest;

        /**
         * Returns a view of all that a segment has within {@link BlockVisitor#REACH} of an offset, but for at most seven
         * bytes at its start, which it leaves out so that the offset's index is a multiple of 8.
         */
        BufferView around(MemorySegment memory, long offset) {
            long start = Math.max(0, (offset & -REACH) - REACH) + (offset & 7);
            long end = Math.min(memory.byteSize(), (offset & -REACH) + 2 * REACH);
            long address = memory.address();
            long key = (address + end) << 3 | ((address + offset) & 7);
            int slot = 0;
            while (slot < MOST_KEPT && keys[slot] != key) {
                slot++;
            }
            WeakReference<?> kept = slot < MOST_KEPT ? views[slot] : null;
            if (kept != null
                    && kept.get() instanceof BufferView view
                    && view.scope.equals(memory.scope())
                    && view.address <= address + start) {
                return view;
            }
            return keep(slot, key, new BufferView(memory.asSlice(start, end - start)));
        }

        private BufferView keep(int slotOfKey, long key, BufferView view) {
            int slot = slotOfKey < MOST_KEPT ? slotOfKey : oldest++ & (MOST_KEPT - 1);
            views[slot] = new WeakReference<>(view);
            keys[slot] = key;
            return view;
        }
    }
}
