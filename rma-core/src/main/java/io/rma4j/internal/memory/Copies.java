package io.rma4j.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/**
 * One place for the copies of the handlers and collectives. The JDK has its own copy inlined into every caller, with
 * loops for short lengths, and compiling those is much of a job's slow start.
 */
public final class Copies {
    private Copies() {}

    public static void bulk(MemorySegment from, long at, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(from, JAVA_BYTE, at, to, JAVA_BYTE, toAt, bytes);
    }
}
