package io.rma4j.internal.window.epoch;

import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.memory.SharedWords;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Synchroniser;
import io.rma4j.internal.window.wire.WindowHeader;
import io.rma4j.internal.window.wire.WindowLock;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;

/** Synchronises with a rank through the window's headers in shared memory, with no work for that rank. */
public final class MappedSynchroniser implements Synchroniser {
    private final WindowLock lock;
    private final int slot;
    private final LongBuffer told;
    private final LongBuffer heard;
    private final @Nullable Synchroniser records;
    private final @Nullable LockQueue queue;
    private long ticket = WindowLock.NO_TICKET;
    private boolean exclusive;
    private boolean holds;

    /**
     * Makes the synchroniser for one rank.
     *
     * @param slot this rank's slot in the lock
     * @param records if operations travel as records, the synchroniser whose completes follow them in their queue
     * @param queue if the rank is this one, its queue of waiters from other hosts
     */
    public MappedSynchroniser(
            WindowLock lock,
            int slot,
            LongBuffer told,
            LongBuffer heard,
            @Nullable Synchroniser records,
            @Nullable LockQueue queue) {
        this.lock = lock;
        this.slot = slot;
        this.told = told;
        this.heard = heard;
        this.records = records;
        this.queue = queue;
    }

    @Override
    public boolean lockIfFree(boolean wantsExclusive) {
        exclusive = wantsExclusive;
        holds = lock.tryAcquire(wantsExclusive);
        return holds;
    }

    @Override
    public boolean requestLock(boolean wantsExclusive) {
        if (!lockIfFree(wantsExclusive)) {
            ticket = lock.enqueue(wantsExclusive);
            lock.show(slot, ticket);
        }
        return holds;
    }

    @Override
    public boolean isLockAnswered() {
        if (ticket != WindowLock.NO_TICKET && lock.tryAcquireInTurn(ticket)) {
            holds = true;
            leaveQueue();
        }
        return ticket == WindowLock.NO_TICKET;
    }

    @Override
    public boolean isLockGranted() {
        return holds;
    }

    @Override
    public void withdrawLock(boolean abandoned) {
        if (!isLockAnswered()) {
            leaveQueue();
        } else if (holds && abandoned) {
            holds = false;
            lock.release(exclusive);
        }
    }

    @Override
    public void unlock(Route route) {
        route.flush();
        holds = false;
        lock.release(exclusive);
        if (queue != null) {
            queue.onLocalUnlock();
        }
    }

    @Override
    public void post(long count) {
        SharedWords.setRelease(told, WindowHeader.POSTS, count);
    }

    @Override
    public long posts() {
        return SharedWords.getAcquire(heard, WindowHeader.POSTS);
    }

    @Override
    public void complete(long count, long writes) {
        if (records != null) {
            records.complete(count, writes);
        } else {
            SharedWords.setRelease(told, WindowHeader.COMPLETES, count);
        }
    }

    @Override
    public long completes() {
        return records != null ? records.completes() : SharedWords.getAcquire(heard, WindowHeader.COMPLETES);
    }

    @Override
    public void handle(Route route, Message message) {
        if (records == null || message.type() != MessageType.COMPLETE) {
            throw Message.malformed("it synchronises by a record, though it shares the window's header");
        }
        records.handle(route, message);
    }

    private void leaveQueue() {
        ticket = WindowLock.NO_TICKET;
        lock.show(slot, ticket);
        lock.dequeue();
    }
}
