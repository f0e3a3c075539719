package io.rma4j.internal.sim.memory;

import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.observer.Footprint;
import io.rma4j.internal.sim.race.CallSite;
import io.rma4j.internal.sim.race.CallStart;
import io.rma4j.internal.sim.race.RaceChecker;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Queue;
import java.util.SequencedMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The buffers that one rank's requests have borrowed, against which its calls, loads and stores are checked. */
public final class BorrowedBuffers {
    /** Beyond this many, the oldest is no longer watched. A program need not await every request. */
    private static final int LIMIT = 1 << 17;

    /** How many returned buffers are kept, for a thread that was already waiting to access one. */
    private static final int KEPT = 16;

    private final RaceChecker checker;
    private final int rank;
    private final RangeIndex<BorrowedBuffer> sources = new RangeIndex<>();
    private final RangeIndex<BorrowedBuffer> results = new RangeIndex<>();
    private final SequencedMap<BorrowedBuffer, Runnable> removals = new LinkedHashMap<>(0);
    private final Queue<Runnable> returned = new ArrayDeque<>(0);

    public BorrowedBuffers(RaceChecker checker, int rank) {
        this.checker = checker;
        this.rank = rank;
    }

    public void add(BorrowedBuffer buffer) {
        if (buffer.buffer().size() > 0) {
            removals.put(buffer, (buffer.isResult() ? results : sources).add(buffer.range, buffer));
        }
        if (removals.size() > LIMIT) {
            removals.pollFirstEntry().getValue().run();
        }
    }

    public void remove(BorrowedBuffer buffer) {
        buffer.returnedAt = checker.nextOperation();
        Runnable removal = removals.remove(buffer);
        if (removal != null) {
            returned.add(removal);
        }
        if (returned.size() > KEPT) {
            returned.remove().run();
        }
    }

    /** Returns whether a request borrows some of these bytes, or lately did. */
    public boolean watches(AddressRange range) {
        return !results.find(range).isEmpty() || !sources.find(range).isEmpty();
    }

    /** Throws if a load or a store meets a borrowed buffer. */
    public void checkAccess(AddressRange range, boolean writes, String line, @Nullable CallStart start) {
        for (BorrowedBuffer buffer : conflicting(range, writes, start)) {
            check(buffer, range.from(), range.to(), writes, writes ? "a store" : "a load", () -> CallSite.named(line));
        }
    }

    /** Throws if a call's buffer meets a borrowed one. */
    public void checkUse(Buffer used, boolean writes, String call, Supplier<CallSite> site, CallStart start) {
        MemorySegment memory = used.memory();
        for (BorrowedBuffer buffer : conflicting(AddressRange.of(memory, 0, memory.byteSize()), writes, start)) {
            new Footprint(memory.address(), used.type(), used.size())
                    .forEach((from, to) -> check(buffer, from, to, writes, call, site));
        }
    }

    private List<BorrowedBuffer> conflicting(AddressRange range, boolean writes, @Nullable CallStart start) {
        if (removals.isEmpty() && start == null) {
            return List.of();
        }
        List<BorrowedBuffer> found = new ArrayList<>(results.find(range));
        if (writes) {
            found.addAll(sources.find(range));
        }
        found.removeIf(buffer -> start == null ? buffer.returnedAt < Long.MAX_VALUE : start.follows(buffer.returnedAt));
        return found;
    }

    private void check(
            BorrowedBuffer buffer, long from, long to, boolean writes, String access, Supplier<CallSite> site) {
        if (buffer.overlaps(from, to)) {
            throw checker.race(buffer.describe(rank, writes, access, from, to, site.get()));
        }
    }
}
