package io.rma4j.internal.window.epoch;

import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Synchroniser;
import io.rma4j.internal.window.wire.TicketLock;
import io.rma4j.internal.window.wire.WindowHeader;
import org.jspecify.annotations.Nullable;

/** Synchronises with a rank through the window's headers in shared memory, with no work for that rank. */
public final class MappedSynchroniser implements Synchroniser {
    private final TicketLock lock;
    private final WindowHeader.Counters told;
    private final WindowHeader.Counters heard;
    private final @Nullable Synchroniser records;
    private final @Nullable LockQueue queue;
    private long ticket;
    private boolean wantsExclusive;

    /**
     * Makes the synchroniser for one rank.
     *
     * @param records if operations travel as records, the synchroniser whose completes follow them in their queue
     * @param queue if the rank is this one, its queue of waiters from other hosts
     */
    public MappedSynchroniser(
            TicketLock lock,
            WindowHeader.Counters told,
            WindowHeader.Counters heard,
            @Nullable Synchroniser records,
            @Nullable LockQueue queue) {
        this.lock = lock;
        this.told = told;
        this.heard = heard;
        this.records = records;
        this.queue = queue;
    }

    @Override
    public boolean requestLock(boolean exclusive) {
        wantsExclusive = exclusive;
        ticket = lock.request(exclusive);
        return isLockGranted();
    }

    @Override
    public boolean isLockGranted() {
        return lock.isServed(ticket, wantsExclusive);
    }

    @Override
    public void unlock(Route route, boolean exclusive) {
        route.flush();
        lock.release(exclusive);
        if (queue != null) {
            queue.onLocalUnlock();
        }
    }

    @Override
    public void post(long count) {
        told.set(WindowHeader.Counters.POSTS, count);
    }

    @Override
    public long posts() {
        return heard.get(WindowHeader.Counters.POSTS);
    }

    @Override
    public void complete(long count, long writes) {
        if (records != null) {
            records.complete(count, writes);
        } else {
            told.set(WindowHeader.Counters.COMPLETES, count);
        }
    }

    @Override
    public long completes() {
        return records != null ? records.completes() : heard.get(WindowHeader.Counters.COMPLETES);
    }

    @Override
    public void handle(Route route, Message message) {
        if (records == null || message.type() != MessageType.COMPLETE) {
            throw Message.malformed("it synchronises by a record, though it shares the window's header");
        }
        records.handle(route, message);
    }
}
