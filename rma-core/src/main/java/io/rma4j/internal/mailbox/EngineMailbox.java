package io.rma4j.internal.mailbox;

import io.rma4j.Mailbox;
import io.rma4j.RankFailedException;
import io.rma4j.RmaException;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.ResourceOwner;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.observer.CallType;
import io.rma4j.internal.observer.ObservedCall;
import io.rma4j.internal.observer.Observer;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The user's side of a mailbox. Most sends only pack a message, with no lock. Every other step holds the progress lock,
 * and lets go of it only to wait and to run the handler on a batch.
 */
final class EngineMailbox implements Mailbox {
    /** What a call of the program's handles batches for. */
    private enum Goal {
        SEND,
        POLL,
        DRAIN
    }

    private final Context context;
    private final Engine engine;
    private final MailboxChannel channel;
    private final Handler handler;
    private final ResourceOwner owner;
    private final int fullWords;
    private final @Nullable BatchWriter[] writers;
    private final List<BatchWriter> partFilled = new ArrayList<>();

    /** What the world closes if the program leaves this mailbox open. */
    private final AutoCloseable resource = this::abandon;

    /** Whether a batch has been sent since the last drain. */
    private boolean undrained;

    EngineMailbox(Context context, MailboxChannel channel, Handler handler, ResourceOwner owner) {
        this.context = context;
        this.engine = context.engine();
        this.channel = channel;
        this.handler = handler;
        this.owner = owner;
        this.fullWords = Batch.fullWords(context.size());
        this.writers = new BatchWriter[context.size()];
    }

    AutoCloseable resource() {
        return resource;
    }

    @Override
    public void send(int target, long a, long b) {
        BatchWriter writer = quietWriter(target);
        if (writer == null || !writer.tryAdd(a, b)) {
            sendPair(writer, target, a, b);
        }
    }

    private void sendPair(@Nullable BatchWriter writer, int target, long a, long b) {
        if (writer == null || !writer.tryBeginRun(BatchWriter.PAIR_BYTES) || !writer.tryAdd(a, b)) {
            sendWithLock(target, MemorySegment.ofArray(new long[] {a, b}), 0, BatchWriter.PAIR_BYTES);
        }
    }

    @Override
    public void send(int target, MemorySegment data, long offset, int length) {
        if (length < 0 || length > Batch.MAX_MESSAGE_BYTES || offset < 0 || offset > data.byteSize() - length) {
            throw badRange(data, offset, length);
        }
        Buffer.check(context.rank(), data, false);
        BatchWriter writer = quietWriter(target);
        if (writer == null
                || !(writer.tryAdd(data, offset, length)
                        || (writer.tryBeginRun(length) && writer.tryAdd(data, offset, length)))) {
            sendWithLock(target, data, offset, length);
        }
    }

    private RuntimeException badRange(MemorySegment data, long offset, int length) {
        String who = "rank " + context.rank() + ": a message ";
        return length < 0 || length > Batch.MAX_MESSAGE_BYTES
                ? new IllegalArgumentException(
                        who + "in a mailbox has 0 to " + Batch.MAX_MESSAGE_BYTES + " bytes, but this has " + length)
                : new IndexOutOfBoundsException(who + "of " + length + " bytes begins at " + offset
                        + ", but the buffer has " + data.byteSize());
    }

    /** Returns the target's writer, if it has one and a send need do nothing but pack its message. */
    private @Nullable BatchWriter quietWriter(int target) {
        return target >= 0 && target < writers.length && !channel.needsAttention() ? writers[target] : null;
    }

    private void sendWithLock(int target, MemorySegment data, long offset, int length) {
        context.checkRank(target, "target");
        try (ObservedCall call = context.observe(CallType.OTHER, "send", target)) {
            engine.lock();
            try {
                channel.check();
                boolean fromHandler = engine.isInHandler();
                // The message is packed before any handler runs, since a handler may reuse the caller's buffer.
                var _ = makeRoom(target, length, fromHandler, call).tryAdd(data, offset, length);
                if (fromHandler) {
                    channel.postponeAttention();
                } else {
                    var _ = serve(Goal.SEND, call);
                }
            } catch (Error e) {
                engine.fault = e;
                throw e;
            } finally {
                engine.held = 0;
            }
            call.succeeded();
        }
    }

    /** Returns the target's writer, with a run begun for messages of this length. */
    private BatchWriter makeRoom(int target, int length, boolean fromHandler, ObservedCall call) {
        BatchWriter writer = writers[target];
        if (writer == null) {
            writer = new BatchWriter(target);
            writers[target] = writer;
        }
        if (!writer.tryBeginRun(length)) {
            boolean full = writer.hasBatch() && writer.wordsWith(length) > fullWords;
            if (full) {
                submit(writer, fromHandler, call);
            } else if (!writer.hasBatch()) {
                partFilled.add(writer);
            }
            writer.grow(length, channel.pool());
            var _ = writer.tryBeginRun(length);
            if (full) {
                push();
            }
        }
        return writer;
    }

    private void submit(BatchWriter writer, boolean fromHandler, ObservedCall call) {
        Batch batch = writer.finish();
        if (batch.messages > 0) {
            undrained = true;
            call.sends(writer.target, 0);
            channel.submit(writer.target, batch, fromHandler);
        }
    }

    private void flush(boolean fromHandler, ObservedCall call) {
        if (!partFilled.isEmpty()) {
            for (int i = 0; i < partFilled.size(); i++) {
                submit(partFilled.get(i), fromHandler, call);
            }
            partFilled.clear();
            push();
        }
    }

    private void push() {
        engine.push();
        RmaException overflow = channel.overflow();
        if (overflow != null) {
            engine.letGo();
            try {
                engine.fail(engine.failureOf(overflow));
            } finally {
                engine.retake();
            }
            engine.checkRunning();
        }
    }

    @Override
    public boolean poll() {
        return call(Goal.POLL, CallType.POLL, "poll");
    }

    @Override
    public void drain() {
        var _ = call(Goal.DRAIN, CallType.DRAIN, "drain");
    }

    private boolean call(Goal goal, CallType type, String name) {
        engine.checkNotInHandler(name);
        try (ObservedCall call = context.observe(type, name, Observer.EVERYONE)) {
            boolean ran;
            engine.lock();
            try {
                ran = serve(goal, call);
            } catch (Error e) {
                engine.fault = e;
                throw e;
            } finally {
                engine.held = 0;
            }
            if (goal == Goal.POLL && !ran) {
                // The program may be spinning on the answer, and other threads and ranks need the core.
                engine.platform().pause();
            }
            call.succeeded();
            return ran;
        }
    }

    /** Handles batches until the goal is reached, and returns whether there were any. */
    private boolean serve(Goal goal, ObservedCall call) {
        channel.beginCall(goal == Goal.DRAIN);
        try {
            if (goal != Goal.SEND) {
                flush(false, call);
            }
            boolean ran = false;
            while (true) {
                engine.pollAndYield();
                channel.check();
                ran |= handleWaiting(call);
                if (goal != Goal.SEND) {
                    flush(true, call);
                }
                if (goal == Goal.DRAIN ? channel.advanceDrain() : (goal == Goal.POLL || !channel.hasBacklog())) {
                    undrained &= goal != Goal.DRAIN;
                    return ran;
                }
                channel.awaitChange();
            }
        } finally {
            channel.endCall();
        }
    }

    /** Handles the batches that wait now, and not those that come meanwhile, so that it always ends. */
    private boolean handleWaiting(ObservedCall call) {
        int count = channel.waiting();
        if (count == 0) {
            return false;
        }
        channel.postponeAttention();
        engine.enterHandler();
        try {
            for (; count > 0; count--) {
                Batch batch = channel.take();
                handleUnlocked(batch, call);
                context.checkOpen();
                channel.release(batch);
            }
        } finally {
            engine.leaveHandler();
        }
        return true;
    }

    private void handleUnlocked(Batch batch, ObservedCall call) {
        engine.letGo();
        try {
            call.handles(batch.source);
            handle(batch);
        } catch (Throwable thrown) {
            engine.fail(engine.failureOf(thrown));
        } finally {
            engine.retake();
        }
    }

    private void handle(Batch batch) {
        for (int at = 0; at < batch.used; ) {
            int length = Batch.runLength(batch.words[at]);
            int count = Batch.runCount(batch.words[at]);
            int stride = Batch.stride(length);
            handleRun(batch.source, batch.memory, (at + 1) * Long.BYTES, stride * Long.BYTES, length, count);
            at += 1 + count * stride;
        }
    }

    private void handleRun(int source, MemorySegment data, int first, int stride, int length, int count) {
        Handler action = handler;
        for (int i = 0; i < count; i++) {
            action.handle(this, source, data, first + i * stride, length);
        }
    }

    @Override
    public void close() {
        if (context.closing().isClosed()) {
            return;
        }
        engine.checkNotInHandler("close");
        boolean drains;
        engine.lock();
        try {
            drains = channel.beginClosing();
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
        try {
            if (drains) {
                drain();
            }
        } catch (RankFailedException e) {
            // In a job that still runs, this can only mean that another rank has left the mailbox.
            if (!engine.isRunning()) {
                throw e;
            }
        } finally {
            abandon();
        }
    }

    private void abandon() {
        boolean wasOpen;
        try (ObservedCall call = context.observe(CallType.CLOSE, "close", Observer.EVERYONE)) {
            engine.lock();
            try {
                wasOpen = channel.close();
            } catch (Error e) {
                engine.fault = e;
                throw e;
            } finally {
                engine.held = 0;
            }
            call.succeeded();
        }
        owner.disown(resource);
        if (wasOpen && engine.isRunning() && (undrained || !partFilled.isEmpty())) {
            engine.logger()
                    .warn(engine.named("rank " + context.rank() + " closed " + channel.name()
                            + " without a last drain, so its messages may not all be handled"));
        }
    }
}
