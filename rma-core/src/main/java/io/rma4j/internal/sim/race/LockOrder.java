package io.rma4j.internal.sim.race;

import java.util.HashMap;
import java.util.Map;

/** What the past holders of one window's locks knew. A holder follows all of them, unless both held the lock shared. */
final class LockOrder {
    private final Map<Integer, Clock> exclusive = new HashMap<>();
    private final Map<Integer, Clock> any = new HashMap<>();

    // These two stand for every target at once, so that lockAll costs the same at any number of ranks.
    private Clock exclusiveAnywhere = Clock.EMPTY;
    private Clock sharedEverywhere = Clock.EMPTY;

    Clock acquire(int target, boolean exclusively) {
        return exclusively
                ? any.getOrDefault(target, Clock.EMPTY).join(sharedEverywhere)
                : exclusive.getOrDefault(target, Clock.EMPTY);
    }

    Clock acquireAll() {
        return exclusiveAnywhere;
    }

    void release(int target, boolean exclusively, Clock clock) {
        any.merge(target, clock, Clock::join);
        if (exclusively) {
            exclusive.put(target, clock);
            exclusiveAnywhere = exclusiveAnywhere.join(clock);
        }
    }

    void releaseAll(Clock clock) {
        sharedEverywhere = sharedEverywhere.join(clock);
    }
}
