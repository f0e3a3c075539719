package io.rma4j.internal.mailbox;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.engine.Outgoing;
import io.rma4j.internal.engine.Peer;
import io.rma4j.internal.memory.Span;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * Sends finished batches to other ranks as far as their credit allows, and queues the rest. A batch travels as
 * {@code MAIL} records, whose words are its phase, its length in words, its number of messages, and the byte at which
 * this piece begins. Everything needs the progress lock.
 */
final class BatchSender {
    private final Context context;
    private final BatchPool pool;
    private final @Nullable TargetQueue[] queues;

    /** The queues that hold a batch, the longest waiting first. */
    private final SequencedSet<TargetQueue> backlog = new LinkedHashSet<>();

    private long overflowBytes;
    private long written;

    BatchSender(Context context, BatchPool pool) {
        this.context = context;
        this.pool = pool;
        this.queues = new TargetQueue[context.size()];
    }

    void send(int target, Batch batch) {
        TargetQueue queue = queues[target];
        if (queue == null) {
            queue = new TargetQueue(target);
            queues[target] = queue;
        }
        queue.batches.addLast(batch);
        overflowBytes += batch.overflowBytes;
        backlog.add(queue);
        queue.schedule();
    }

    boolean hasBacklog() {
        return !backlog.isEmpty();
    }

    /** Returns the target whose batches have waited longest. There must be a backlog. */
    int slowestTarget() {
        return backlog.getFirst().target;
    }

    /** Returns whether the target must handle batches before it can be sent the next. */
    boolean lacksCredit(int target) {
        TargetQueue queue = queues[target];
        return queue != null && !queue.canWrite();
    }

    /** Returns the size of the queued batches that handlers sent. */
    long overflowBytes() {
        return overflowBytes;
    }

    /** Returns how many batches have left. */
    long written() {
        return written;
    }

    /** Tells each target for whose credit a batch waits. See {@link BatchReceiver#widen}. */
    void askForCredit() {
        for (TargetQueue queue : backlog) {
            if (!queue.canWrite()) {
                context.reply(queue.target, MessageType.MAIL_STALLED, 0, 0, 0);
            }
        }
    }

    /** Words: the bytes of credit that come back, and those by which the target raises its limit. */
    void onCredit(Message message) {
        TargetQueue queue = queues[message.source()];
        long returned = message.word(0);
        long raised = message.word(1);
        if (queue == null || returned < 0 || returned > queue.unhandled || raised < 0 || raised > queue.limit) {
            Message.require(false, "credit for a mailbox is out of range");
            return;
        }
        queue.unhandled -= returned;
        queue.limit = Math.min(queue.limit + raised, Long.MAX_VALUE / 4);
        queue.schedule();
    }

    void discard() {
        for (TargetQueue queue : backlog) {
            queue.batches.clear();
        }
        backlog.clear();
    }

    /** It stands among the peer's replies, and only while it has credit, so that it holds up no window's requests. */
    private final class TargetQueue implements Outgoing {
        private final int target;
        private final ArrayDeque<Batch> batches = new ArrayDeque<>(2);
        private final Span data = new Span();
        private long limit = Batch.credit(context.size());
        private long unhandled;
        private int sentBytes;
        private boolean scheduled;

        TargetQueue(int target) {
            this.target = target;
        }

        /** Any credit at all admits a batch, so that the longest message needs no case of its own. */
        boolean canWrite() {
            return !batches.isEmpty() && (sentBytes > 0 || unhandled < limit);
        }

        void schedule() {
            if (!scheduled && canWrite()) {
                context.peer(target).reply(this);
                scheduled = true;
            }
        }

        @Override
        public Step writeNext(Peer peer) {
            Batch batch = batches.peekFirst();
            if (batch != null && !writePiece(peer, batch)) {
                return Step.NO_ROOM;
            }
            scheduled = canWrite();
            return scheduled ? Step.MORE : Step.DONE;
        }

        private boolean writePiece(Peer peer, Batch batch) {
            int total = batch.used * Long.BYTES;
            int bytes = Math.min(total - sentBytes, peer.maxPiece(data.reset(batch.memory, sentBytes, null)));
            int handle = context.handleAt(target);
            if (!peer.writePiece(
                    MessageType.MAIL, handle, batch.phase, batch.used, batch.messages, sentBytes, data, bytes)) {
                return false;
            }
            sentBytes += bytes;
            if (sentBytes == total) {
                sentBytes = 0;
                unhandled += batch.cost();
                overflowBytes -= batch.overflowBytes;
                written++;
                data.clear();
                pool.release(batches.removeFirst());
                if (batches.isEmpty()) {
                    backlog.remove(this);
                }
            }
            return true;
        }
    }
}
