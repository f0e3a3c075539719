package io.rma4j.internal.memory;

import io.rma4j.datatype.Datatype;
import io.rma4j.internal.type.Shape;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A caller's buffer: a whole segment, or the bytes of it that a type selects. */
public record Buffer(MemorySegment memory, @Nullable Shape type) {
    public static final Buffer NONE = of(MemorySegment.ofArray(new byte[0]));

    /** Never started, so a segment that it may access is one that any thread may. */
    private static final Thread OTHER_THREAD = new Thread(null, null, "rma4j-never-started", 0, false);

    public static Buffer of(MemorySegment memory) {
        return new Buffer(memory, null);
    }

    public static Buffer of(MemorySegment memory, Datatype type) {
        return new Buffer(memory, Shape.of(type));
    }

    /** Returns the number of data bytes. */
    public long size() {
        return type == null ? memory.byteSize() : type.size();
    }

    public void check(int rank, boolean written, boolean borrowed) {
        check(rank, memory, type, written, borrowed);
    }

    /** Throws unless this thread may use the buffer now, and for a borrowed one, any thread may. */
    public static void check(int rank, MemorySegment memory, @Nullable Shape type, boolean written, boolean borrowed) {
        check(rank, memory, written);
        if (borrowed) {
            checkShared(rank, memory, "an Async method");
        }
        if (type == null) {
            return;
        }
        if (type.lowest() < 0 || type.highest() > memory.byteSize()) {
            throw new IndexOutOfBoundsException("rank " + rank + ": the buffer's type covers bytes [" + type.lowest()
                    + ", " + type.highest() + "), but the buffer has " + memory.byteSize());
        }
        if (written && type.overlapsItself()) {
            throw new IllegalArgumentException("rank " + rank + ": a type that is written must not overlap itself");
        }
    }

    /** Throws unless this thread may use the memory now, so that nothing fails when half of it has been sent. */
    public static void check(int rank, MemorySegment memory, boolean written) {
        if (!memory.scope().isAlive()) {
            throw new IllegalStateException("rank " + rank + ": the buffer's arena is closed");
        }
        if (!memory.isAccessibleBy(Thread.currentThread())) {
            throw new IllegalArgumentException("rank " + rank + ": the buffer is confined to another thread");
        }
        if (written && memory.isReadOnly()) {
            throw new IllegalArgumentException("rank " + rank + ": a buffer that is written must not be read-only");
        }
    }

    /** Returns whether any thread may touch the memory. */
    public static boolean isShared(MemorySegment memory) {
        return memory.isAccessibleBy(OTHER_THREAD);
    }

    /** Throws if the memory is confined, since {@code user} lets other threads touch it. */
    public static void checkShared(int rank, MemorySegment memory, String user) {
        if (!isShared(memory)) {
            throw new IllegalArgumentException("rank " + rank + ": " + user
                    + " cannot take confined memory; use Arena.ofShared(), Arena.ofAuto() or an array");
        }
    }
}
