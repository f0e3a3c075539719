package io.rma4j.internal.mailbox;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Message;
import io.rma4j.internal.engine.MessageType;
import io.rma4j.internal.memory.Copies;
import java.util.ArrayDeque;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Holds the batches that have arrived until the user's thread handles them, and then returns their credit. It takes
 * every batch at once, so a slow handler holds up no other traffic. Everything needs the progress lock.
 */
final class BatchReceiver {
    private final Context context;
    private final BatchPool pool;
    private final int credit;
    private final @Nullable Source[] sources;
    private final ArrayDeque<Batch> arrived = new ArrayDeque<>();

    /** The sources that have said that they wait for credit, and have been given none since. */
    private final BitSet stalled = new BitSet(0);

    private long spareCredit;
    private long overflowBytes;

    /** What this rank knows of one other. */
    private static final class Source {
        private long limit;
        private long unreturned;
        private long handled;
        private @Nullable Batch incomplete;
        private int receivedBytes;
    }

    /** Makes a receiver that may {@linkplain #widen raise} its sources' limits by {@code spareCredit} bytes in all. */
    BatchReceiver(Context context, BatchPool pool, long spareCredit) {
        this.context = context;
        this.pool = pool;
        this.credit = Batch.credit(context.size());
        this.sources = new Source[context.size()];
        this.spareCredit = spareCredit;
    }

    /** Takes a piece of a batch, whose phase the caller has checked. {@link BatchSender} says what its words mean. */
    void onPiece(Message message) {
        Source source = source(message.source());
        Batch batch = source.incomplete != null ? source.incomplete : begin(source, message);
        int bytes = message.dataLength();
        Message.require(
                message.word(0) == batch.phase
                        && message.word(1) == batch.used
                        && message.word(2) == batch.messages
                        && message.word(3) == source.receivedBytes
                        && bytes > 0
                        && bytes <= batch.used * Long.BYTES - source.receivedBytes,
                "a piece of a mailbox's batch is out of place");
        Copies.bulk(message.frame(), message.dataAt(), batch.memory, source.receivedBytes, bytes);
        source.receivedBytes += bytes;
        source.incomplete = batch;
        if (source.receivedBytes == batch.used * Long.BYTES) {
            Message.require(batch.isWellFormed(), "the messages of a mailbox's batch do not fill it");
            arrived.addLast(batch);
            source.incomplete = null;
            source.receivedBytes = 0;
        }
    }

    private Batch begin(Source source, Message message) {
        long words = message.word(1);
        Message.require(words > 0 && words <= Batch.MAX_WORDS, "a mailbox's batch has a bad length");
        Message.require(source.unreturned < source.limit, "a mailbox's batch came without credit");
        Batch batch = pool.take((int) words);
        batch.source = message.source();
        batch.phase = message.word(0);
        batch.used = (int) words;
        batch.messages = (int) message.word(2);
        batch.overflowBytes = 0;
        source.unreturned += batch.cost();
        return batch;
    }

    private Source source(int rank) {
        Source source = sources[rank];
        if (source == null) {
            source = new Source();
            source.limit = credit;
            sources[rank] = source;
        }
        return source;
    }

    /** Takes a batch that this rank sent to itself, which needs no credit. */
    void addOwn(Batch batch) {
        batch.source = context.rank();
        arrived.addLast(batch);
        overflowBytes += batch.overflowBytes;
    }

    /** Returns the size of the waiting batches that this rank's handlers sent to it. */
    long overflowBytes() {
        return overflowBytes;
    }

    /**
     * Returns how many batches of this phase wait. A batch of the next phase comes only once all of this one's are
     * handled, so the first batch tells for all.
     */
    int waiting(long phase) {
        Batch first = arrived.peekFirst();
        return first != null && first.phase == phase ? arrived.size() : 0;
    }

    Batch take() {
        Batch batch = arrived.removeFirst();
        overflowBytes -= batch.overflowBytes;
        return batch;
    }

    /** Takes back a batch whose messages are handled. */
    void release(Batch batch) {
        if (batch.source != context.rank()) {
            Source source = source(batch.source);
            source.handled += batch.cost();
            // A sender stops only when it is owed all of its credit, so it gets a share back once that much is handled.
            if (source.handled >= credit / 4) {
                grant(batch.source, 0);
            }
        }
        pool.release(batch);
    }

    void onStalled(Message message) {
        stalled.set(message.source());
    }

    /**
     * Doubles the limit of each source that waits for credit, while spare credit lasts. It is for a rank that waits in
     * another mailbox, and so cannot handle this one's batches until that source has got further.
     */
    void widen() {
        for (int rank = stalled.nextSetBit(0); rank >= 0 && spareCredit > 0; rank = stalled.nextSetBit(rank + 1)) {
            Source source = source(rank);
            if (source.unreturned >= source.limit) {
                long raise = Math.min(source.limit, spareCredit);
                spareCredit -= raise;
                grant(rank, raise);
            }
            stalled.clear(rank);
        }
    }

    private void grant(int rank, long raise) {
        Source source = source(rank);
        context.reply(rank, MessageType.MAIL_CREDIT, source.handled, raise, 0);
        source.unreturned -= source.handled;
        source.handled = 0;
        source.limit += raise;
        stalled.clear(rank);
    }

    void discard() {
        arrived.clear();
        stalled.clear();
    }
}
