package io.rma4j.internal.sim.memory;

import io.rma4j.internal.observer.AccessType;
import io.rma4j.internal.observer.Footprint;
import io.rma4j.internal.sim.race.CallSite;
import io.rma4j.internal.sim.race.CallStart;
import io.rma4j.internal.sim.race.WindowMember;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Window memory that a rank's program can load and store.
 *
 * @param target the rank that it belongs to
 * @param offset where it lies in that rank's part of the window
 */
record WindowRegion(WindowMember window, int target, long offset, MemorySegment memory) {
    /** Records an access to the bytes between two addresses, as far as they lie in this region. */
    void record(AccessType type, long from, long to, CallSite site, @Nullable CallStart start) {
        Footprint footprint = footprint(from, to);
        if (footprint.size() > 0) {
            window.accessLocally(type, target, footprint, null, site, start);
        }
    }

    Footprint footprint(long from, long to) {
        long first = Math.max(0, from - memory.address());
        long end = Math.min(memory.byteSize(), to - memory.address());
        return new Footprint(offset + first, null, Math.max(0, end - first));
    }
}
