package io.rma4j.internal.window.epoch;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.window.route.EpochState;
import io.rma4j.internal.window.wire.TicketLock;
import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;

/**
 * Takes this rank's lock on behalf of origins that cannot map it, in the same queue as those that can. Progress polls
 * their tickets, since a direct unlock sends nothing. It needs the progress lock.
 */
public final class LockQueue implements BooleanSupplier, Runnable {
    /** One origin's request for the lock. */
    final class Entry {
        private final int rank;
        private int state = EpochState.NONE;
        private boolean exclusive;
        private long ticket;

        Entry(int rank) {
            this.rank = rank;
        }

        void lock(boolean wantsExclusive) {
            Message.require(state == EpochState.NONE, "it asks for a lock twice");
            state = EpochState.WAITING;
            exclusive = wantsExclusive;
            ticket = lock.request(exclusive);
            waiting.add(this);
            var _ = getAsBoolean();
        }

        void unlock(boolean heldExclusive) {
            Message.require(
                    state == (heldExclusive ? EpochState.EXCLUSIVE : EpochState.SHARED),
                    "it releases a lock not its own");
            state = EpochState.NONE;
            lock.release(exclusive);
            var _ = getAsBoolean();
        }
    }

    private final Context context;
    private final Engine engine;
    private final TicketLock lock;
    private final ArrayDeque<Entry> waiting = new ArrayDeque<>(0);
    private volatile boolean polled;

    public LockQueue(Context context, TicketLock lock) {
        this.context = context;
        this.engine = context.engine();
        this.lock = lock;
        context.closing().whenReleased(this);
    }

    /** Grants the lock to those whose turn has come, and returns whether there were any. */
    @Override
    public boolean getAsBoolean() {
        boolean granted = false;
        while (!waiting.isEmpty() && lock.isServed(waiting.getFirst().ticket, waiting.getFirst().exclusive)) {
            Entry entry = waiting.removeFirst();
            entry.state = entry.exclusive ? EpochState.EXCLUSIVE : EpochState.SHARED;
            context.reply(entry.rank, MessageType.GRANTED, 0, 0, 0);
            granted = true;
        }
        if (polled && waiting.isEmpty()) {
            polled = false;
            engine.removePoller(this);
        } else if (!polled && !waiting.isEmpty()) {
            polled = true;
            engine.addPoller(this);
        }
        return granted;
    }

    /** Stops polling, since the lock's memory is about to be released. */
    @Override
    public void run() {
        waiting.clear();
        engine.removePoller(this);
    }

    /** Passes the lock on at once after this rank has released it. It is called without the progress lock. */
    void onLocalUnlock() {
        if (polled) {
            engine.lock();
            try {
                var _ = engine.isRunning() && getAsBoolean();
                engine.push();
            } finally {
                engine.unlock();
            }
        }
    }
}
