package io.rma4j.transport.ucx;

import static io.rma4j.transport.ucx.NativeFunction.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.rma4j.transport.Receiver;
import io.rma4j.transport.ucx.RegisteredPool.Buffer;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * This rank's messages to and from one peer. UCX promises no order for active messages and never pushes back on their
 * sender, so frames are numbered, and a sender needs credit for them.
 *
 * <p>A message begins with two longs. The first holds the sender's rank and the kind of message. The second holds the
 * number of frames that it sent before, and the cost of all that it has consumed, both modulo 2^32. A rank that closes
 * says goodbye, and its peer answers with a goodbye of its own once it has every frame.
 */
final class UcxEndpoint {
    static final int HEADER = 2 * Long.BYTES;

    // The kinds of message. CREDIT is also the first one, by which the peer learns that it is owed a goodbye.
    static final int FRAME = 0;
    static final int CREDIT = 1;
    static final int GOODBYE = 2;
    static final int GOODBYE_AFTER_FAILURE = 3;

    /** The most frames that a receiver holds for one sender. */
    static final int MAX_FRAMES = 128;

    /** What a frame costs beyond its length: however short it is, it may occupy one of the device's receive buffers. */
    private static final int FRAME_COST = 16 << 10;

    private static final int CREDIT_LIMIT = MAX_FRAMES * FRAME_COST;
    private static final int MAX_UNFINISHED_SENDS = 16;
    private static final int NONE = -1;

    private final int rank;
    private final int peer;
    private final long handle;
    private final UcxWorker worker;
    private final MessagePools pools;
    private final ArrayDeque<UcxEndpoint> busy;
    private final RegisteredPool.Queue sends = new RegisteredPool.Queue();
    private boolean listed;
    private @Nullable Boolean avoidsTcp;

    private int framesSent;
    private int costSent;
    private int costReturned;

    // The frames that have arrived and are not yet consumed, by their number modulo MAX_FRAMES.
    private final long[] messages = new long[MAX_FRAMES];
    private final int[] lengths = new int[MAX_FRAMES];
    private int framesConsumed;
    private int framesInOrder;
    private int costConsumed;
    private int costAnnounced;

    private boolean greeted;
    private int goodbyeOwed = NONE;
    private boolean goodbyeSent;
    private int goodbyeHeard = NONE;
    private int framesBeforeGoodbye;
    private @Nullable String loss;
    private boolean lossReported;

    /** Makes an endpoint that adds itself to {@code busy} whenever it needs {@link #serve}. */
    UcxEndpoint(int rank, int peer, long handle, UcxWorker worker, MessagePools pools, ArrayDeque<UcxEndpoint> busy) {
        this.rank = rank;
        this.peer = peer;
        this.handle = handle;
        this.worker = worker;
        this.pools = pools;
        this.busy = busy;
    }

    int peer() {
        return peer;
    }

    /** Returns UCX's endpoint, which may be used while {@link #isOpen}. */
    long handle() {
        return handle;
    }

    /** Returns whether the peer still takes what is sent to it. */
    boolean isOpen() {
        return loss == null && goodbyeHeard == NONE;
    }

    /** Returns whether UCX is known to reach the peer by something other than TCP. */
    boolean avoidsTcp() {
        if (avoidsTcp == null) {
            avoidsTcp = isOpen() && avoidsTcp(worker.describeEndpoint(handle));
        }
        return avoidsTcp;
    }

    /** Reads UCX's description of an endpoint, where each lane has a line with its transport and then its uses. */
    static boolean avoidsTcp(String description) {
        for (String line : description.split("\n", -1)) {
            if (line.contains("lane[") && (line + " ").contains(" am ")) {
                return !line.contains(":tcp/");
            }
        }
        return false;
    }

    /**
     * Sends a frame as {@link io.rma4j.transport.Transport#offer} does, or a notice of another kind, which is empty and
     * needs no credit. Whatever can throw comes before UCX has the message; if its sending fails, {@link #serve} finds
     * that.
     */
    boolean send(int kind, MemorySegment head, int headLength, MemorySegment body, long bodyOffset, int bodyLength) {
        if ((headLength | bodyLength) < 0 || bodyLength > MessagePools.MAX_FRAME - headLength) {
            throw new IllegalArgumentException("a frame of " + headLength + " + " + bodyLength + " bytes for rank "
                    + peer + " is outside the limit of " + MessagePools.MAX_FRAME);
        }
        int length = headLength + bodyLength;
        int cost = kind == FRAME ? length + FRAME_COST : 0;
        if (kind == FRAME && !isOpen()) {
            return true;
        }
        if (kind == FRAME && (costSent - costReturned + cost > CREDIT_LIMIT || sends.size() >= MAX_UNFINISHED_SENDS)) {
            return false;
        }
        Buffer buffer = pools.peek(HEADER + length);
        if (buffer == null) {
            return false;
        }
        buffer.bytes.putLong(0, (long) rank << 32 | kind);
        buffer.bytes.putLong(Long.BYTES, (long) framesSent << 32 | Integer.toUnsignedLong(costConsumed));
        MemorySegment.copy(head, JAVA_BYTE, 0, MEMORY, JAVA_BYTE, buffer.address + HEADER, headLength);
        if (bodyLength > 0) {
            long at = buffer.address + HEADER + headLength;
            MemorySegment.copy(body, JAVA_BYTE, bodyOffset, MEMORY, JAVA_BYTE, at, bodyLength);
        }
        list();
        long result = worker.send(handle, buffer.address, HEADER + length, buffer.sendParameters);
        framesSent += kind == FRAME ? 1 : 0;
        costSent += cost;
        costAnnounced = costConsumed;
        greeted = true;
        goodbyeSent |= kind >= GOODBYE;
        if (result != UcxWorker.OK) {
            sends.add(buffer, result);
        }
        return true;
    }

    /** Takes a message from the peer, with the kind and counts of its header, and returns whether it keeps it. */
    boolean receive(long message, int length, int kind, long counts) {
        if (lossReported) {
            return false;
        }
        list();
        int number = (int) (counts >> 32);
        int returned = (int) counts;
        // Counts wrap, so only their differences are compared. A message that was overtaken returns less.
        if (returned - costSent > 0) {
            lose("it returns credit that it never got");
            return false;
        }
        costReturned = returned - costReturned > 0 ? returned : costReturned;
        if (kind == FRAME) {
            return hold(message, length - HEADER, number);
        }
        if (kind == GOODBYE || kind == GOODBYE_AFTER_FAILURE) {
            goodbyeHeard = kind;
            framesBeforeGoodbye = number;
        } else if (kind != CREDIT) {
            lose("it sent a message of the unknown kind " + kind);
        }
        return false;
    }

    private boolean hold(long message, int length, int number) {
        int ahead = number - framesConsumed;
        if (ahead < 0 || ahead >= MAX_FRAMES || messages[slot(number)] != 0 || length > MessagePools.MAX_FRAME) {
            lose("it sent a frame that it had no credit for");
            return false;
        }
        messages[slot(number)] = message;
        lengths[slot(number)] = length;
        while (framesInOrder - framesConsumed < MAX_FRAMES && messages[slot(framesInOrder)] != 0) {
            framesInOrder++;
        }
        return true;
    }

    /**
     * Delivers frames, ends sends, and sends what the peer is owed. Returns whether anything moved.
     */
    boolean serve(Receiver receiver) {
        listed = false;
        boolean moved = false;
        boolean refused = false;
        try {
            while (framesConsumed != framesInOrder && !refused) {
                int slot = slot(framesConsumed);
                long message = messages[slot];
                try {
                    refused = !receiver.onFrame(peer, MEMORY, message + HEADER, lengths[slot]);
                } finally {
                    // A frame whose delivery an error cut short may have been applied, so it must not come again.
                    if (!refused) {
                        messages[slot] = 0;
                        framesConsumed++;
                        costConsumed += lengths[slot] + FRAME_COST;
                        moved = true;
                        worker.release(message);
                    }
                }
            }
            for (Buffer buffer = sends.first(); buffer != null; buffer = sends.first()) {
                buffer.result = worker.test(buffer.result);
                if (buffer.result > 0) {
                    break;
                }
                sends.remove(buffer);
                check(buffer.result);
                moved = true;
            }
            if (isPeerOwed()) {
                int kind = goodbyeOwed != NONE ? goodbyeOwed : hasPeerEnded() ? GOODBYE : CREDIT;
                moved |= send(kind, MEMORY, 0, MEMORY, 0, 0);
            }
            return (!isOpen() && reportLoss(receiver)) || moved;
        } finally {
            if (framesConsumed != framesInOrder || sends.size() > 0 || isPeerOwed()) {
                list();
            }
        }
    }

    private boolean isPeerOwed() {
        return loss == null
                && !goodbyeSent
                && (!greeted
                        || costConsumed - costAnnounced >= CREDIT_LIMIT / 4
                        || goodbyeOwed != NONE
                        || hasPeerEnded());
    }

    private boolean reportLoss(Receiver receiver) {
        boolean failed = hasPeerEnded() && goodbyeHeard == GOODBYE_AFTER_FAILURE;
        String reason = failed ? "it has left after a failure" : hasPeerEnded() ? null : loss;
        if (reason == null || lossReported || framesConsumed != framesInOrder) {
            return false;
        }
        lossReported = true;
        receiver.onLost(peer, reason);
        return true;
    }

    /** Returns whether the peer has said goodbye, and every frame before that has arrived. */
    private boolean hasPeerEnded() {
        return goodbyeHeard != NONE && framesInOrder == framesBeforeGoodbye;
    }

    /** Notes the loss of the peer if an operation's result is a failure. */
    void check(long result) {
        if (result < 0 && loss == null) {
            lose("UCX reports: " + worker.describe(result));
        }
    }

    void lose(String reason) {
        if (loss == null) {
            loss = reason;
            list();
        }
    }

    /** Sends a goodbye after the last frame, unless one has been sent. */
    void leave(boolean orderly) {
        goodbyeOwed = orderly ? GOODBYE : GOODBYE_AFTER_FAILURE;
        list();
    }

    /** Returns whether the peer needs no more frames: it has them all, is closing itself, or is lost. */
    boolean hasEnded() {
        return loss != null || (goodbyeSent && goodbyeHeard != NONE);
    }

    /** Starts an operation that ends when the goodbye has reached the peer's device, and returns its result. */
    long flush() {
        return loss == null && hasEnded() ? worker.flush(handle) : UcxWorker.OK;
    }

    /** Gives UCX back the messages that it lent, and ends all use of the handle. */
    void close() {
        for (int slot = 0; slot < MAX_FRAMES; slot++) {
            long message = messages[slot];
            messages[slot] = 0;
            if (message != 0) {
                worker.release(message);
            }
        }
        framesConsumed = framesInOrder;
        lose("this rank has closed");
    }

    /** Asks for a call of {@link #serve}. The first one greets the peer. */
    void list() {
        if (!listed) {
            busy.add(this);
            listed = true;
        }
    }

    private static int slot(int number) {
        return number & (MAX_FRAMES - 1);
    }
}
