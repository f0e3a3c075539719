package io.rma4j.internal.engine;

import io.rma4j.internal.engine.Outgoing.Step;
import io.rma4j.internal.memory.Span;
import io.rma4j.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * All that this rank has yet to send to one other: a batch of records, and two queues that feed it. Requests keep their
 * order. Replies pass them, or two ranks whose requests waited for each other's replies would deadlock. Nothing here
 * waits, and everything needs the progress lock.
 */
public final class Peer {
    /** The most items in a queue. Senders' own limits keep far below it. */
    private static final int MAX_QUEUED = 1 << 22;

    private static final int PIECE_OVERHEAD = Message.HEADER + Message.MAX_WORD_BYTES;

    /** A target starts on a frame when all of it has come, so longer ones would keep it idle and miss its cache. */
    private static final int MAX_STAGED_FRAME = (256 << 10) + 256;

    private static final int PAIR = 2 * Long.BYTES;
    private static final int NO_RUN = -1;

    /** No more than the smallest frame. It is there from the start, so that news of a full heap needs no memory. */
    private static final int FIRST_BATCH = 256;

    /** Up to this size, a copy into the batch costs no more than giving the transport a second part. */
    private static final int SHORT_PIECE = 64;

    private static final int RECORDS_PER_TURN = 32;

    private final Outbox outbox;
    private final Transport transport;
    private final int rank;
    private final int maxFrame;
    private final int stagedFrame;
    private final int batchLimit;
    private final int eagerLimit;
    private final ArrayDeque<Outgoing> requests = new ArrayDeque<>(0);
    private final ArrayDeque<Outgoing> replies = new ArrayDeque<>(0);

    // Two views of the batch. Stores to an array take the compiler a fraction of the time that stores to a segment do.
    private long[] words = new long[FIRST_BATCH / Long.BYTES];
    private MemorySegment batch = MemorySegment.ofArray(words);
    private int capacity = FIRST_BATCH;
    private int used;
    private boolean repliesFirst;

    // The last record of pairs: its header without a length, and where its words begin and end.
    private long runHeader;
    private int runStart;
    private int runEnd = NO_RUN;

    /** Whether the outbox lists this peer as having something to send. */
    boolean listed;

    @Nullable
    Peer nextListed;

    /** Where to resume in a frame that a handler refused. */
    int resumeAt;

    /** How much data of the record at {@link #resumeAt} has landed in place. */
    int placed;

    /** Whether a frame has arrived since the failure detector last looked. */
    boolean heard;

    long silentNanos;

    /** For how many of the failure detector's ticks a handler has refused its next frame. */
    int stalledTicks;

    boolean stalled;

    Peer(Outbox outbox, Transport transport, int rank, int eagerLimit) {
        this.outbox = outbox;
        this.transport = transport;
        this.rank = rank;
        this.maxFrame = Math.min(transport.maxFrame(), Message.MAX_LENGTH) & -Long.BYTES;
        this.stagedFrame = Math.min(maxFrame, MAX_STAGED_FRAME);
        // A part of a frame, so that the target works on one batch while the next is written.
        this.batchLimit = Math.min(maxFrame, Message.padded(Math.max(stagedFrame / 8, eagerLimit + 256)));
        this.eagerLimit = Math.min(eagerLimit, batchLimit - PIECE_OVERHEAD);
    }

    /** Returns the peer's rank in the world. */
    public int rank() {
        return rank;
    }

    /** Returns the size up to which a piece is copied into the batch. */
    public int eagerLimit() {
        return eagerLimit;
    }

    /** Returns the most bytes of {@code data} that fit one piece: a multiple of eight. */
    public int maxPiece(Span data) {
        return (data.isContiguous() ? stagedFrame : batchLimit) - PIECE_OVERHEAD;
    }

    /** Returns {@link #maxPiece} for a piece that its handler lands in place, as {@link Handler#placeOf} says. */
    public int maxPlacedPiece(Span data) {
        return data.isContiguous() && data.memory().isNative() ? maxFrame - PIECE_OVERHEAD : maxPiece(data);
    }

    /** Returns whether a request written now would overtake none. */
    public boolean isInOrder() {
        return requests.isEmpty();
    }

    /** Returns whether a request with this much data could be written now. */
    public boolean hasRoom(long dataBytes) {
        return isInOrder() && claim(PIECE_OVERHEAD + (int) dataBytes);
    }

    /** Adds a record to the batch, unless the transport is full. Words beyond the type's are ignored. */
    public boolean write(MessageType type, int handle, long a, long b, long c, long d) {
        if (!claim(PIECE_OVERHEAD)) {
            return false;
        }
        fill(Message.header(type, type.wordBytes(), handle), a, b, c, d);
        commit(Message.HEADER + type.wordBytes());
        return true;
    }

    /**
     * Adds two words to the last record if it has the same type and handle, and else begins one, unless the transport is
     * full. The pairs after a record's first are its data.
     */
    public boolean writePair(MessageType type, int handle, long a, long b) {
        if (used + PAIR + Message.HEADER > capacity && !makeRoom(PAIR + Message.HEADER)) {
            return false;
        }
        long header = Message.header(type, 0, handle);
        int at = used;
        if (at != runEnd || header != runHeader) {
            runHeader = header;
            at += Message.HEADER;
            runStart = at;
        }
        runEnd = at + PAIR;
        words[runStart / Long.BYTES - 1] = Message.header(type, runEnd - runStart, handle);
        words[at / Long.BYTES] = a;
        words[at / Long.BYTES + 1] = b;
        commit(runEnd - used);
        return true;
    }

    /**
     * Writes a record with the next bytes of {@code data}, at most one piece, unless the transport is full.
     */
    public boolean writePiece(MessageType type, int handle, long a, long b, long c, long d, Span data, int bytes) {
        return addPiece(type, handle, a, b, c, d, data, bytes, eagerLimit);
    }

    /** Does what {@link #writePiece} does, for a caller that is about to push, and so gains nothing from the batch. */
    public boolean writeLastPiece(MessageType type, int handle, long a, long b, long c, long d, Span data, int bytes) {
        return addPiece(type, handle, a, b, c, d, data, bytes, Math.min(eagerLimit, SHORT_PIECE));
    }

    private boolean addPiece(
            MessageType type, int handle, long a, long b, long c, long d, Span data, int bytes, int mostCopied) {
        assert type.wordBytes() == Message.MAX_WORD_BYTES : "a record of the type " + type + " cannot have data";

        assert bytes >= 0 && bytes <= maxPlacedPiece(data)
                : "a piece for rank " + rank + " has " + bytes + " bytes, but at most " + maxPlacedPiece(data) + " fit";
        boolean copied = bytes <= mostCopied || !data.isContiguous();
        if (!copied && used + PIECE_OVERHEAD + bytes > maxFrame && !push()) {
            return false;
        }
        if (!claim(PIECE_OVERHEAD + (copied ? bytes : 0))) {
            return false;
        }
        fill(Message.header(type, Message.MAX_WORD_BYTES + bytes, handle), a, b, c, d);
        if (copied) {
            data.read(batch, used + PIECE_OVERHEAD, bytes);
            commit(Message.padded(PIECE_OVERHEAD + bytes));
            return true;
        }
        if (!offer(used + PIECE_OVERHEAD, data.memory(), data.offset(), bytes)) {
            return false;
        }
        data.advance(bytes);
        return true;
    }

    /** Writes a record after every earlier request, now or later. */
    public void request(MessageType type, int handle, long a, long b, long c) {
        if (!isInOrder() || !write(type, handle, a, b, c, 0)) {
            request(later(type, handle, a, b, c));
        }
    }

    /** Writes a record after every earlier record that was a reply, now or later. */
    public void reply(MessageType type, int handle, long a, long b, long c) {
        if (!replies.isEmpty() || !write(type, handle, a, b, c, 0)) {
            reply(later(type, handle, a, b, c));
        }
    }

    /** Replies with a word and as much of a text as fits one piece. */
    public void replyText(MessageType type, int handle, long word, String text) {
        replyText(type, handle, word, 0, 0, 0, text);
    }

    public void replyText(MessageType type, int handle, long a, long b, long c, long d, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        Span data = Span.of(MemorySegment.ofArray(bytes), 0, null);
        int length = Math.min(bytes.length, batchLimit - PIECE_OVERHEAD);
        reply(peer -> peer.writePiece(type, handle, a, b, c, d, data, length) ? Step.DONE : Step.NO_ROOM);
    }

    public void request(Outgoing item) {
        enqueue(requests, item);
    }

    public void reply(Outgoing item) {
        enqueue(replies, item);
    }

    /**
     * Writes a bounded part of the queues, and pushes the batch out. Returns whether anything moved.
     */
    boolean pump() {
        assert used >= 0 && used <= capacity : "the batch for rank " + rank + " holds " + used + " of " + capacity;
        boolean moved = false;
        // The two queues take turns to go first, so that neither can keep the transport to itself.
        repliesFirst = !repliesFirst;
        for (int turn = 0; turn < 2 && !(requests.isEmpty() && replies.isEmpty()); turn++) {
            int written = 0;
            boolean takesReplies = repliesFirst == (turn == 0);
            // An iterator over no replies would make a sender that waits for room allocate in every poll.
            if (takesReplies && !replies.isEmpty()) {
                for (Iterator<Outgoing> items = replies.iterator(); written < RECORDS_PER_TURN && items.hasNext(); ) {
                    Outgoing item = items.next();
                    Step step;
                    do {
                        step = item.writeNext(this);
                    } while (step == Step.MORE && ++written < RECORDS_PER_TURN);
                    if (step == Step.DONE) {
                        written++;
                        items.remove();
                    } else if (step == Step.NO_ROOM) {
                        break;
                    }
                }
            } else if (!takesReplies) {
                for (; written < RECORDS_PER_TURN && !requests.isEmpty(); written++) {
                    Step step = requests.getFirst().writeNext(this);
                    if (step == Step.DONE) {
                        requests.removeFirst();
                    } else if (step != Step.MORE) {
                        break;
                    }
                }
            }
            moved |= written > 0;
        }
        return (used > 0 && push()) || moved;
    }

    /** Returns whether the transport has taken everything. */
    public boolean isDrained() {
        return used == 0 && requests.isEmpty() && replies.isEmpty();
    }

    /** Forgets all that is unsent, so that no borrowed buffer is touched again. */
    void discard() {
        empty();
        requests.clear();
        replies.clear();
    }

    private static Outgoing later(MessageType type, int handle, long a, long b, long c) {
        return peer -> peer.write(type, handle, a, b, c, 0) ? Step.DONE : Step.NO_ROOM;
    }

    private void enqueue(ArrayDeque<Outgoing> queue, Outgoing item) {
        if (queue.size() == MAX_QUEUED) {
            outbox.overflow(rank, MAX_QUEUED);
            return;
        }
        queue.add(item);
        outbox.list(this);
    }

    private boolean claim(int bytes) {
        return used + bytes <= capacity || makeRoom(bytes);
    }

    private boolean makeRoom(int bytes) {
        if (used + bytes > batchLimit && !push()) {
            return false;
        }
        if (used + bytes > capacity) {
            // Grown on demand: most peers of a large job only ever get a few small records.
            int larger = Math.min(batchLimit, 2 * Message.padded(used + bytes));
            long[] copy = Arrays.copyOf(words, larger / Long.BYTES);
            batch = MemorySegment.ofArray(copy);
            words = copy;
            capacity = larger;
        }
        return true;
    }

    private void fill(long header, long a, long b, long c, long d) {
        int at = used / Long.BYTES;
        words[at] = header;
        words[at + 1] = a;
        words[at + 2] = b;
        words[at + 3] = c;
        words[at + 4] = d;
    }

    private void empty() {
        used = 0;
        runEnd = NO_RUN;
    }

    private void commit(int bytes) {
        used += bytes;
        outbox.list(this);
    }

    private boolean push() {
        return used == 0 || offer(used, batch, 0, 0);
    }

    /** Gives the transport the first bytes of the batch and then a body, and empties the batch if it takes them. */
    private boolean offer(int headLength, MemorySegment body, long bodyOffset, int bodyLength) {
        if (!outbox.isMuted() && !transport.offer(rank, batch, headLength, body, bodyOffset, bodyLength)) {
            return false;
        }
        empty();
        outbox.framesSent++;
        outbox.bytesSent += headLength + bodyLength;
        return true;
    }
}
