package io.rma4j.internal.sim.race;

import io.rma4j.internal.observer.Observer;
import java.util.HashMap;
import java.util.Map;

/** What the past holders of one window's locks knew. A holder follows all of them, unless both held the lock shared. */
final class LockOrder {
    // The key EVERYONE stands for every target at once, so that lockAll costs the same at any number of ranks.
    private final Map<Integer, VectorClock> exclusive = new HashMap<>();
    private final Map<Integer, VectorClock> any = new HashMap<>();

    /** Returns what the taker of one target's lock learns, or of the locks of {@link Observer#EVERYONE}. */
    VectorClock acquire(int target, boolean exclusively) {
        if (exclusively) {
            return any.getOrDefault(target, VectorClock.EMPTY)
                    .join(any.getOrDefault(Observer.EVERYONE, VectorClock.EMPTY));
        }
        return exclusive.getOrDefault(target, VectorClock.EMPTY);
    }

    void release(int target, boolean exclusively, VectorClock clock) {
        any.merge(target, clock, VectorClock::join);
        if (exclusively) {
            exclusive.put(target, clock);
            exclusive.merge(Observer.EVERYONE, clock, VectorClock::join);
        }
    }
}
