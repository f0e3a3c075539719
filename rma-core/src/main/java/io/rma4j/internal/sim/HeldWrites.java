package io.rma4j.internal.sim;

import io.rma4j.internal.observer.Observer;
import io.rma4j.internal.sim.race.GroupOrder;
import io.rma4j.internal.sim.schedule.HaltError;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The writes that a run holds back at their origins, so that each arrives as late as the promises allow: when a call
 * completes it, or when a later operation of its origin must follow it. A program may also wait for a write that nothing
 * completes, so all are let go once the ranks have polled or idled for a while.
 */
final class HeldWrites {
    private static final int MOST_WRITES = 4096;
    private static final long MOST_BYTES = 16 << 20;

    /** A real origin sends what it has batched within a few milliseconds. */
    private static final long IDLE_NANOS = 5_000_000;

    /** How many calls each rank may make, on average, while a write is held. One that only polls counts for more. */
    private static final int CALLS_FOR_EACH_RANK = 512;

    private static final int POLL_WEIGHT = 16;

    private record Key(GroupOrder window, int origin, int target) {}

    private final Cluster cluster;
    private final Map<Key, Stream> streams = new LinkedHashMap<>();
    private int writes;
    private long bytes;
    private long calls;
    private boolean timerIsSet;

    HeldWrites(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Returns whether a write of this size is to be held. If not, the earlier ones to its target have been issued. */
    boolean admit(ContextObserver origin, int target, long size) {
        Stream stream = streams.get(new Key(origin.group, origin.member, target));
        boolean fits = cluster.jitter.holdsWrites() && writes < MOST_WRITES && size <= MOST_BYTES - bytes;
        if (stream != null && (!fits || stream.epochEnded)) {
            stream.release();
        }
        return fits;
    }

    /** Holds a write that has been admitted. {@code flush} is null if a write must not outlast its origin's epoch. */
    void hold(ContextObserver origin, int target, long size, Runnable write, @Nullable Runnable flush) {
        Stream stream = streams.computeIfAbsent(
                new Key(origin.group, origin.member, target), key -> new Stream(key, origin, flush));
        stream.held.add(write);
        stream.size += size;
        writes++;
        bytes += size;
        setTimer();
    }

    /** Issues an origin's writes to one target, or to {@link Observer#EVERYONE}. */
    void release(ContextObserver origin, int target) {
        if (!streams.isEmpty()) {
            select(key -> key.origin == origin.member && (target == Observer.EVERYONE || key.target == target), origin)
                    .forEach(Stream::release);
        }
    }

    /** Notes an origin's {@code complete}, after which its writes may still wait for their targets' {@code await}. */
    void complete(ContextObserver origin) {
        for (Stream stream : select(key -> key.origin == origin.member, origin)) {
            // A target must not be left waiting on an origin that has been killed or paused.
            if (stream.flush == null
                    || stream.issuing
                    || !cluster.scenario.faults().isEmpty()) {
                stream.release();
            } else {
                stream.epochEnded = true;
            }
        }
    }

    /** Brings a target the writes of the epochs that its {@code await} has seen end. */
    void await(ContextObserver target) {
        for (Stream stream : select(key -> key.target == target.member, target)) {
            if (stream.epochEnded) {
                stream.release();
                if (stream.failure != null) {
                    throw stream.failure;
                }
            }
        }
    }

    void noteCall(boolean polls) {
        calls = writes == 0 ? 0 : calls + (polls ? POLL_WEIGHT : 1);
        if (calls > (long) CALLS_FOR_EACH_RANK * cluster.scenario.ranks()) {
            releaseInBackground();
        }
    }

    private List<Stream> select(Predicate<Key> chosen, ContextObserver window) {
        return streams.values().stream()
                .filter(stream -> stream.key.window.equals(window.group) && chosen.test(stream.key))
                .toList();
    }

    private void setTimer() {
        if (!timerIsSet && writes > 0) {
            timerIsSet = true;
            // A rank that computes is not waiting, and may be about to read what it should not.
            cluster.scheduler.at(Math.max(cluster.scheduler.now(), cluster.computingUntil) + IDLE_NANOS, () -> {
                timerIsSet = false;
                if (cluster.scheduler.now() - IDLE_NANOS < cluster.computingUntil) {
                    setTimer();
                } else {
                    releaseInBackground();
                }
            });
        }
    }

    private void releaseInBackground() {
        calls = 0;
        for (Stream stream : streams.values()) {
            if (!stream.held.isEmpty()) {
                cluster.scheduler.spawn("rma4j-sim-writes", stream.origin.rank.number, () -> {
                    try {
                        stream.release();
                    } catch (HaltError _) {
                        // The origin was killed, and its writes are lost.
                    }
                });
            }
        }
    }

    /** One origin's held writes to one target in one window, in the order issued. */
    private final class Stream {
        final Key key;
        final ContextObserver origin;
        final @Nullable Runnable flush;
        final Queue<Runnable> held = new ArrayDeque<>();
        long size;
        boolean epochEnded;
        boolean issuing;

        @Nullable
        RuntimeException failure;

        Stream(Key key, ContextObserver origin, @Nullable Runnable flush) {
            this.key = key;
            this.origin = origin;
            this.flush = flush;
        }

        /** Returns once the writes have been issued, by this thread or by another that has begun to. */
        void release() {
            while (issuing) {
                origin.rank.pause();
            }
            if (held.isEmpty()) {
                return;
            }
            issuing = true;
            try {
                issue();
            } catch (RuntimeException e) {
                // The job has failed, as the origin's next call will say.
                failure = e;
            } finally {
                issuing = false;
                writes -= held.size();
                bytes -= size;
                held.clear();
                if (failure == null || !epochEnded) {
                    streams.remove(key);
                }
            }
            origin.rank.afterCall(false);
        }

        private void issue() {
            while (!held.isEmpty()) {
                origin.window().release(key.target);
                origin.rank.checkHalt();
                writes--;
                held.remove().run();
            }
            if (epochEnded && flush != null) {
                flush.run();
            }
        }
    }
}
