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
 * Synchronises with a rank by records, in both directions. The word of LOCK and UNLOCK is 1 for an exclusive lock, and
 * GRANTED answers a LOCK. COMPLETE follows its epoch's operations in their queue, and has the origin's count of writes.
 */
public final class MessageSynchroniser implements Synchroniser {
    private final Context context;
    private final Engine engine;
    private final int rank;
    private final Target target;
    private final @Nullable LockQueue queue;
    private LockQueue.@Nullable Entry entry;
    private boolean lockRequested;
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
            lockRequested = true;
            return false;
        } finally {
            engine.unlock();
        }
    }

    @Override
    public boolean isLockGranted() {
        return !lockRequested;
    }

    @Override
    public void unlock(Route route, boolean exclusive) {
        engine.lock();
        try {
            var _ = route.drain();
            route.startFlush();
            context.request(rank, MessageType.UNLOCK, exclusive ? 1 : 0, 0, 0);
            engine.push();
        } finally {
            engine.unlock();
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
        } else if (type == MessageType.GRANTED) {
            Message.require(lockRequested, "it grants a lock that was not asked for");
            lockRequested = false;
        } else {
            entry = entry != null ? entry : Objects.requireNonNull(queue).new Entry(rank);
            if (type == MessageType.LOCK) {
                entry.lock(message.word(0) != 0);
            } else {
                entry.unlock(message.word(0) != 0);
            }
        }
    }
}
