package io.rma4j.internal.sim.race;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;

/** Clocks on their way from one member to another, first in, first out for each tag. */
final class ClockQueues {
    record Address(int from, int to, int tag) {}

    private final Map<Address, ArrayDeque<Clock>> queues = new HashMap<>();

    void add(Address address, Clock clock) {
        queues.computeIfAbsent(address, _ -> new ArrayDeque<>(2)).add(clock);
    }

    int count(Address address) {
        ArrayDeque<Clock> queue = queues.get(address);
        return queue == null ? 0 : queue.size();
    }

    /** Returns the clock that follows {@code skipped} others, or the last one. */
    Clock peek(Address address, int skipped) {
        ArrayDeque<Clock> queue = queues.get(address);
        if (queue == null) {
            return Clock.EMPTY;
        }
        return skipped == 0
                ? queue.getFirst()
                : queue.stream().skip(skipped).findFirst().orElseGet(queue::getLast);
    }

    Clock take(Address address) {
        ArrayDeque<Clock> queue = queues.get(address);
        if (queue == null) {
            return Clock.EMPTY;
        }
        if (queue.size() == 1) {
            queues.remove(address);
        }
        return queue.remove();
    }
}
