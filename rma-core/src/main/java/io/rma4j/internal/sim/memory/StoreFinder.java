package io.rma4j.internal.sim.memory;

import io.rma4j.internal.observer.AccessType;
import io.rma4j.internal.observer.Footprint;
import io.rma4j.internal.sim.race.CallSite;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/**
 * Finds stores without the agent. Nothing else runs while a thread is in the user's code, so whatever differs afterwards
 * in its rank's window memory, that code has stored.
 *
 * <p>A copy costs time in proportion to the window, so a run has an allowance that each call adds to. Once it runs low,
 * large windows are compared only now and then, at points that differ from seed to seed.
 */
public final class StoreFinder {
    private static final long LARGEST_WINDOW = 64 << 20;
    private static final long FIRST_ALLOWANCE = 256 << 20;
    private static final long ALLOWANCE_FOR_A_CALL = 16 << 10;
    private static final long LEAST_COST = 256;

    /** A region is compared for certain while the allowance would pay for that this many times. */
    private static final int RESERVE_AFTER_SYNCHRONISING = 32;

    /** Between two operations of one epoch a store is less likely. */
    private static final int RESERVE_AFTER_AN_OPERATION = 1024;

    /** Changes that lie closer than this are one access, so that an array of small numbers is not thousands. */
    private static final int GAP = Long.BYTES;

    private record Copy(WindowRegion region, MemorySegment before) {}

    private final SplittableRandom random;
    private final List<Copy> copies = new ArrayList<>();
    private MemorySegment space = MemorySegment.ofArray(new long[0]);
    private long used;
    private long allowance = FIRST_ALLOWANCE;

    public StoreFinder(SplittableRandom random) {
        this.random = random;
    }

    /** Copies those of the regions that the allowance pays for, and returns whether there are any. */
    boolean copy(Collection<WindowRegion> regions, boolean afterOperation) {
        allowance += ALLOWANCE_FOR_A_CALL;
        for (WindowRegion region : regions) {
            if (allowance < LEAST_COST) {
                break;
            }
            long size = region.memory().byteSize();
            long reserve = size * (afterOperation ? RESERVE_AFTER_AN_OPERATION : RESERVE_AFTER_SYNCHRONISING);
            allowance -= LEAST_COST;
            if (size > 0 && used + size <= LARGEST_WINDOW && random.nextLong(reserve) < allowance && isAlive(region)) {
                allowance -= size;
                copies.add(new Copy(region, reserve(size).copyFrom(region.memory())));
            }
        }
        return !copies.isEmpty();
    }

    /** Leaves out the bytes between two addresses, whose store the agent has reported. */
    void ignore(WindowRegion region, long from, long to) {
        Footprint part = region.footprint(from, to);
        long offset = part.base() - region.offset();
        for (Copy copy : copies) {
            if (copy.region.equals(region) && part.size() > 0 && isAlive(region)) {
                MemorySegment.copy(region.memory(), offset, copy.before, offset, part.size());
            }
        }
    }

    /** Records each change as a store, and forgets the copies. */
    void compare(Supplier<CallSite> place) {
        try {
            CallSite site = null;
            for (Copy copy : copies) {
                long from = isAlive(copy.region) ? nextChange(copy, 0) : -1;
                while (from >= 0) {
                    site = site == null ? place.get() : site;
                    from = nextChange(copy, recordFrom(copy, from, site));
                }
            }
        } finally {
            forget();
        }
    }

    void forget() {
        copies.clear();
        used = 0;
    }

    /** Records the run of changes that begins at an offset, and returns its end. */
    private static long recordFrom(Copy copy, long from, CallSite site) {
        WindowRegion region = copy.region;
        MemorySegment now = region.memory();
        BitSet changed = new BitSet();
        long end = from;
        for (long at = from; at < Math.min(now.byteSize(), end + GAP); at++) {
            if (now.get(ValueLayout.JAVA_BYTE, at) != copy.before.get(ValueLayout.JAVA_BYTE, at)) {
                changed.set((int) (at - from));
                end = at + 1;
            }
        }
        if (end == from) {
            // A thread that runs without the turn has changed the byte back.
            return from + 1;
        }
        Footprint footprint = new Footprint(region.offset() + from, null, end - from);
        region.window().accessLocally(AccessType.STORE, region.target(), footprint, changed, site, null);
        return end;
    }

    private static long nextChange(Copy copy, long from) {
        long size = copy.before.byteSize();
        long found = MemorySegment.mismatch(copy.region.memory(), from, size, copy.before, from, size);
        return found < 0 ? -1 : from + found;
    }

    private MemorySegment reserve(long size) {
        if (used + size > space.byteSize()) {
            space = MemorySegment.ofArray(new long[(int) Math.ceilDiv(used + size, Long.BYTES)]);
        }
        used += size;
        return space.asSlice(used - size, size);
    }

    private static boolean isAlive(WindowRegion region) {
        return region.memory().scope().isAlive();
    }
}
