package io.rma4j.internal.sim.race;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/**
 * What the windows and groups of one run share: each rank's clock, and the limit on remembered accesses.
 *
 * <p>A clock says which operations a rank knows to be <em>complete</em>, not merely issued: a barrier after a put orders
 * nothing, unless a flush came first. Only the thread that has the simulator's turn uses this package.
 */
public final class RaceChecker {
    /** The most entries that all histories hold together, at about 350 bytes each. */
    static final long MAX_ENTRIES = 1 << 20;

    /** How many calls of a run may keep their whole stack, which is quicker than finding their line in it. */
    private static final int MOST_STACKS = 1 << 12;

    private final VectorClock[] clocks;
    private final Function<String, RuntimeException> races;
    private final Set<WindowOrder> windows = new LinkedHashSet<>();
    private final Queue<Integer> freeStreams = new ArrayDeque<>();
    private int streams;
    private int windowsMade;
    private int stacks;
    private long operations;
    private long entries;
    private boolean warned;

    /** Makes a checker that throws what {@code races} makes of a race's description. */
    public RaceChecker(int ranks, Function<String, RuntimeException> races) {
        this.races = races;
        clocks = new VectorClock[ranks];
        Arrays.fill(clocks, VectorClock.EMPTY);
    }

    VectorClock clock(int rank) {
        return clocks[rank];
    }

    void advance(int rank, VectorClock clock) {
        clocks[rank] = clock;
    }

    /** Returns what a call that a rank begins now comes after. */
    public CallStart start(int rank) {
        return new CallStart(clocks[rank], operations);
    }

    /** Returns the line that called the library on this thread. */
    public CallSite callSite() {
        if (stacks == MOST_STACKS) {
            return CallSite.ofCaller();
        }
        stacks++;
        return CallSite.ofStack();
    }

    /** Numbers an access, or another event that calls must be placed before or after. */
    public long nextOperation() {
        return ++operations;
    }

    /** Numbers only grow, so what clocks still say about the former owner of an id covers nothing of the new one. */
    int newStream() {
        Integer free = freeStreams.poll();
        return free == null ? streams++ : free;
    }

    void free(AccessStream stream) {
        freeStreams.add(stream.id);
    }

    /** Returns the window's number, for messages. */
    int opened(WindowOrder window) {
        windows.add(window);
        return ++windowsMade;
    }

    void closed(WindowOrder window) {
        windows.remove(window);
    }

    public RuntimeException race(String description) {
        return races.apply(description);
    }

    void shrank(long removed) {
        entries -= removed;
    }

    /** Past the limit, forgets every access at once. Forgetting only some could lose an ordering and invent a race. */
    void grew(long added) {
        entries += added;
        if (entries > MAX_ENTRIES) {
            windows.forEach(WindowOrder::forget);
            if (!warned) {
                warned = true;
                LoggerFactory.getLogger(RaceChecker.class)
                        .warn(
                                "the race checker holds at most {} ranges, and has forgotten them: "
                                        + "a race between an earlier access and a later one will be missed",
                                MAX_ENTRIES);
            }
        }
    }
}
