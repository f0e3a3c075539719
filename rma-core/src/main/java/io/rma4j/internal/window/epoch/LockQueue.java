package io.rma4j.internal.window.epoch;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.window.wire.WindowHeader;
import io.rma4j.internal.window.wire.WindowLock;
import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;

/**
 * Takes this rank's lock on behalf of origins that cannot map it, in the same order as those that can. Of its waiters it
 * shows the lock the first, and the first writer, since no other can be the one that a local rank has to wait for.
 * Progress polls it, because a direct unlock sends nothing. It needs the progress lock.
 */
public final class LockQueue implements BooleanSupplier, Runnable {
    /** One origin's request for the lock. */
    final class Entry {
        private final int rank;
        private boolean exclusive;
        private boolean holds;
        private boolean withdrawn;
        private long ticket = WindowLock.NO_TICKET;

        Entry(int rank) {
            this.rank = rank;
        }

        void lock(boolean wantsExclusive) {
            Message.require(!holds && ticket == WindowLock.NO_TICKET, "it asks for a lock twice");
            exclusive = wantsExclusive;
            if (lock.tryAcquire(exclusive)) {
                answer(true);
                return;
            }
            ticket = lock.enqueue(exclusive);
            waiting.add(this);
            if (exclusive) {
                writers.add(this);
            }
            showFirsts();
            var _ = grant();
        }

        void unlock() {
            Message.require(holds, "it releases a lock not its own");
            holds = false;
            lock.release(exclusive);
            var _ = grant();
        }

        /**
         * Denies the request if it still waits once this poll has ended, since another rank's UNLOCK may have arrived
         * too. An abandoned request is undone at once, whatever its answer.
         */
        void withdraw(boolean abandoned) {
            if (ticket == WindowLock.NO_TICKET) {
                if (holds && abandoned) {
                    unlock();
                }
            } else if (abandoned) {
                leave(false);
            } else if (!withdrawn) {
                withdrawn = true;
                leaving.add(this);
            }
        }

        private void leave(boolean granted) {
            ticket = WindowLock.NO_TICKET;
            waiting.remove(this);
            var _ = withdrawn && leaving.remove(this);
            withdrawn = false;
            var _ = exclusive && writers.remove(this);
            showFirsts();
            lock.dequeue();
            answer(granted);
        }

        private void answer(boolean granted) {
            holds = granted;
            context.reply(rank, MessageType.LOCK_ANSWER, granted ? 1 : 0, 0, 0);
        }
    }

    private final Context context;
    private final Engine engine;
    private final WindowLock lock;
    private final ArrayDeque<Entry> waiting = new ArrayDeque<>(0);
    private final ArrayDeque<Entry> writers = new ArrayDeque<>(0);
    private final ArrayDeque<Entry> leaving = new ArrayDeque<>(0);
    private volatile boolean polled;

    public LockQueue(Context context, WindowLock lock) {
        this.context = context;
        this.engine = context.engine();
        this.lock = lock;
        context.closing().whenReleased(this);
    }

    /** Answers the origins whose turn has come or who have withdrawn, and returns whether there were any. */
    @Override
    public boolean getAsBoolean() {
        boolean answered = grant();
        while (!leaving.isEmpty()) {
            leaving.getFirst().leave(false);
            var _ = grant();
            answered = true;
        }
        return answered;
    }

    private boolean grant() {
        boolean granted = false;
        while (!waiting.isEmpty() && lock.tryAcquireInTurn(waiting.getFirst().ticket)) {
            waiting.getFirst().leave(true);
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
                var _ = engine.isRunning() && grant();
                engine.push();
            } catch (Error e) {
                engine.fault = e;
                throw e;
            } finally {
                engine.held = 0;
            }
        }
    }

    private void showFirsts() {
        int slot = lock.slots() - WindowHeader.REMOTE_SLOTS;
        lock.show(slot, waiting.isEmpty() ? WindowLock.NO_TICKET : waiting.getFirst().ticket);
        lock.show(slot + 1, writers.isEmpty() ? WindowLock.NO_TICKET : writers.getFirst().ticket);
    }
}
