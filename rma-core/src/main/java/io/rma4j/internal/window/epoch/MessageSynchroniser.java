package io.rma4j.internal.window.epoch;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Synchroniser;
import io.rma4j.internal.window.target.Target;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Synchronises with a rank by records, in both directions. The word of LOCK is 1 for an exclusive lock. Each gets one
 * LOCK_ANSWER, whose word is 1 for a grant. The word of LOCK_WITHDRAW is 1 for an abandoned request. COMPLETE follows its
 * epoch's operations in their queue, and has the origin's count of writes.
 */
public final class MessageSynchroniser implements Synchroniser {
    private final Context context;
    private final Engine engine;
    private final int rank;
    private final Target target;
    private final @Nullable LockQueue queue;
    private LockQueue.@Nullable Entry entry;
    private long unanswered;
    private boolean granted;
    private long posts;
    private long completes;

    private MessageSynchroniser(int rank, Target target, @Nullable LockQueue queue) {
        this.context = target.context;
        this.engine = context.engine();
        this.rank = rank;
        this.target = target;
        this.queue = queue;
    }

    /** Makes the synchroniser for one rank. The queue may be null if that rank takes this one's lock directly. */
    public static Synchroniser to(int rank, Target target, @Nullable LockQueue queue) {
        return new MessageSynchroniser(rank, target, queue);
    }

    @Override
    public boolean requestLock(boolean exclusive) {
        engine.lock();
        try {
            context.request(rank, MessageType.LOCK, exclusive ? 1 : 0, 0, 0);
            unanswered++;
            return false;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
    }

    @Override
    public boolean isLockAnswered() {
        return unanswered == 0;
    }

    @Override
    public boolean isLockGranted() {
        return granted;
    }

    @Override
    public void withdrawLock(boolean abandoned) {
        if (unanswered > 0 || (granted && abandoned)) {
            context.request(rank, MessageType.LOCK_WITHDRAW, abandoned ? 1 : 0, 0, 0);
        }
    }

    @Override
    public void unlock(Route route) {
        engine.lock();
        try {
            var _ = route.drain();
            route.startFlush();
            context.request(rank, MessageType.UNLOCK, 0, 0, 0);
            engine.push();
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
        route.flush();
    }

    @Override
    public void post(long count) {
        context.request(rank, MessageType.POST, 0, 0, 0);
    }

    @Override
    public long posts() {
        return posts;
    }

    @Override
    public void complete(long count, long writes) {
        context.request(rank, MessageType.COMPLETE, writes, 0, 0);
    }

    @Override
    public long completes() {
        return completes;
    }

    @Override
    public void handle(Route route, Message message) {
        MessageType type = message.type();
        if (type == MessageType.POST) {
            posts++;
        } else if (type == MessageType.COMPLETE) {
            Message.require(
                    message.word(0) == target.handledFrom(message) && completes < route.epoch.posted,
                    "it completes an epoch that was not posted, or whose writes have not arrived");
            completes++;
        } else if (type == MessageType.LOCK_ANSWER) {
            Message.require(unanswered-- > 0, "it grants a lock that was not asked for");
            granted = message.word(0) != 0;
        } else {
            entry = entry != null ? entry : Objects.requireNonNull(queue).new Entry(rank);
            if (type == MessageType.LOCK) {
                entry.lock(message.word(0) != 0);
            } else if (type == MessageType.UNLOCK) {
                entry.unlock();
            } else {
                entry.withdraw(message.word(0) != 0);
            }
        }
    }
}
