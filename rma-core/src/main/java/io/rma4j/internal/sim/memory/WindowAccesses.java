package io.rma4j.internal.sim.memory;

import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.observer.AccessType;
import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.Footprint;
import io.rma4j.internal.sim.memory.AccessListener.Mode;
import io.rma4j.internal.sim.race.CallSite;
import io.rma4j.internal.sim.race.CallStart;
import io.rma4j.internal.sim.race.WindowMember;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One rank's own loads and stores on window memory. Those of a stretch of the user's code, from one call to the next, are
 * gathered into runs and go to the race checker when the stretch ends. The rank learns and publishes nothing meanwhile.
 */
public final class WindowAccesses {
    /** The most runs that are gathered before the checker hears of them. */
    private static final int MOST_RUNS = 4096;

    /** The accesses of one source line to one region. */
    private record Source(WindowRegion region, AccessType type, String line) {
        // The region is compared by identity, which is cheap enough to do for every load.
        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean equals(@Nullable Object other) {
            return other instanceof Source that && region == that.region && type == that.type && line.equals(that.line);
        }

        @Override
        public int hashCode() {
            return line.hashCode();
        }
    }

    /** The bytes between two addresses. */
    private static final class Run {
        final Source source;
        long from;
        long to;

        Run(Source source, long from, long to) {
            this.source = source;
            this.from = from;
            this.to = to;
        }
    }

    private final StoreFinder finder;
    private final RangeIndex<WindowRegion> index = new RangeIndex<>();
    private final Map<WindowRegion, Runnable> removals = new LinkedHashMap<>(0);
    private final Set<WindowRegion> own = new LinkedHashSet<>(0);
    private final List<Run> runs = new ArrayList<>(0);
    private final Map<Source, Run> latestRuns = new HashMap<>();
    private CallSite stretchStart = CallSite.UNKNOWN;
    private boolean afterSync;
    private boolean afterOperation;

    public WindowAccesses(StoreFinder finder) {
        this.finder = finder;
    }

    /** Starts to watch memory that lies at an offset in a target's part of a window. */
    public void add(WindowMember window, int target, long offset, MemorySegment memory) {
        WindowRegion region = new WindowRegion(window, target, offset, memory);
        removals.put(region, index.add(AddressRange.of(memory, 0, memory.byteSize()), region));
        // Ranks may use atomics on one another's memory, which a comparison would take for plain stores.
        if (target == window.member()) {
            own.add(region);
        }
    }

    /** Stops watching a window's memory at those offsets that pass a test. */
    public void remove(WindowMember window, LongPredicate offsets) {
        for (WindowRegion region : List.copyOf(removals.keySet())) {
            if (region.window().equals(window) && offsets.test(region.offset())) {
                Objects.requireNonNull(removals.remove(region)).run();
                own.remove(region);
            }
        }
    }

    public boolean watches(AddressRange range) {
        return !index.find(range).isEmpty();
    }

    /** Begins a stretch of the user's code, after a call of this type, or after the same call as before if that is null. */
    public void beginStretch(@Nullable CallType after, Supplier<CallSite> call) {
        if (after != null) {
            afterSync = after == CallType.SYNC;
            afterOperation = after == CallType.OTHER || after == CallType.POLL;
        }
        if (!own.isEmpty() && finder.copy(own, afterOperation)) {
            stretchStart = call.get();
        }
    }

    /** Ends the stretch, because its thread makes a call of this type, or has blocked or ended if that is null. */
    public void endStretch(@Nullable CallType before, Supplier<CallSite> call) {
        try {
            if (before == CallType.SYNC && runs.size() == 1 && isOneValue(runs.getFirst())) {
                // The program polls the value, and has not found what it waits for.
                runs.clear();
            }
            recordRuns();
            finder.compare(() -> CallSite.between(stretchStart, before == null ? null : call.get()));
        } finally {
            finder.forget();
        }
    }

    /**
     * Notes an access that the agent has seen.
     *
     * @param start null for an access in a stretch; otherwise it is checked at once, as part of that call
     */
    public void access(Mode mode, AddressRange range, String line, @Nullable CallStart start) {
        for (WindowRegion region : index.find(range)) {
            if (mode == Mode.ATOMIC) {
                finder.forget();
                region.window().learnFromAll();
                continue;
            }
            Run run = new Run(
                    new Source(region, mode == Mode.STORE ? AccessType.STORE : AccessType.LOAD, line),
                    range.from(),
                    range.to());
            boolean polls = isOneValue(run) && (mode == Mode.POLL || afterSync);
            afterSync = false;
            if (polls) {
                region.window().observed(region.target(), region.footprint(run.from, run.to));
            }
            if (polls && mode == Mode.POLL) {
                continue;
            }
            if (start != null && !polls) {
                region.record(run.source.type, run.from, run.to, CallSite.named(line), start);
            } else {
                gather(run);
            }
        }
    }

    /** Keeps the comparison from reporting again a store that the agent has reported, and that is about to be made. */
    public void expectStore(AddressRange range) {
        index.find(range)
                .forEach(region -> gather(new Run(new Source(region, AccessType.STORE, ""), range.from(), range.to())));
    }

    /** Records a call's access to its buffer, which may lie in a window. */
    public void use(Buffer buffer, long size, boolean written, Supplier<CallSite> call, @Nullable CallStart start) {
        Footprint footprint = new Footprint(buffer.memory().address(), buffer.type(), size);
        AddressRange whole = AddressRange.of(buffer.memory(), 0, buffer.memory().byteSize());
        for (WindowRegion region : index.find(whole)) {
            CallSite site = call.get();
            AccessType type = written ? AccessType.BUFFER_WRITE : AccessType.BUFFER_READ;
            footprint.forEach((from, to) -> region.record(type, from, to, site, start));
        }
    }

    /** Tells the checker of the runs that have been gathered. */
    public void recordRuns() {
        if (latestRuns.isEmpty()) {
            return;
        }
        try {
            for (Run run : runs) {
                Source source = run.source;
                if (source.type == AccessType.STORE) {
                    finder.ignore(source.region, run.from, run.to);
                }
                if (!source.line.isEmpty()) {
                    source.region.record(source.type, run.from, run.to, CallSite.named(source.line), null);
                }
            }
        } finally {
            runs.clear();
            latestRuns.clear();
        }
    }

    private void gather(Run run) {
        Run latest = latestRuns.get(run.source);
        if (latest != null && run.from <= latest.to && run.to >= latest.from) {
            latest.from = Math.min(latest.from, run.from);
            latest.to = Math.max(latest.to, run.to);
            return;
        }
        if (runs.size() == MOST_RUNS) {
            recordRuns();
        }
        runs.add(run);
        latestRuns.put(run.source, run);
    }

    private static boolean isOneValue(Run run) {
        return run.source.type == AccessType.LOAD && run.to - run.from <= Long.BYTES;
    }
}
