package io.rma4j.internal.sim.race;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;

/** Clocks on their way from one member to another, first in, first out for each tag. */
final class ClockQueues {
    record Address(int from, int to, int tag) {}

    private final Map<Address, ArrayDeque<VectorClock>> queues = new HashMap<>();

    void add(Address address, VectorClock clock) {
        queues.computeIfAbsent(address, _ -> new ArrayDeque<>(2)).add(clock);
    }

    int count(Address address) {
        ArrayDeque<VectorClock> queue = queues.get(address);
        return queue == null ? 0 : queue.size();
    }

    /** Returns the clock that follows {@code skipped} others, or the last one. */
    VectorClock peek(Address address, int skipped) {
        ArrayDeque<VectorClock> queue = queues.get(address);
        if (queue == null) {
            return VectorClock.EMPTY;
        }
        return skipped == 0
                ? queue.getFirst()
                : queue.stream().skip(skipped).findFirst().orElseGet(queue::getLast);
    }

    VectorClock take(Address address) {
        ArrayDeque<VectorClock> queue = queues.get(address);
        if (queue == null) {
            return VectorClock.EMPTY;
        }
        if (queue.size() == 1) {
            queues.remove(address);
        }
        return queue.remove();
    }
}
