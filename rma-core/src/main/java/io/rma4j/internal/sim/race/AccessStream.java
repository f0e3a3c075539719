package io.rma4j.internal.sim.race;

/**
 * One origin's operations on one target in one window. Its writes are applied in order, so one number in a clock says
 * which of them are complete. A second does that for its reads, which complete at other moments.
 * The origin's own loads and stores on that memory are a stream of their own.
 */
final class AccessStream {
    final int id;
    final int origin;
    final int target;
    long lastWrite;
    long lastRead;

    /** The number of its first write that the simulator is holding back. */
    long firstHeld = Long.MAX_VALUE;

    AccessStream(int id, int origin, int target) {
        this.id = id;
        this.origin = origin;
        this.target = target;
    }

    int key(boolean writes) {
        return 2 * id + (writes ? 1 : 0);
    }

    VectorClock completeReads(VectorClock clock) {
        return clock.raise(key(false), lastRead);
    }

    VectorClock completeAll(VectorClock clock) {
        return completeReads(clock).raise(key(true), lastWrite);
    }
}
