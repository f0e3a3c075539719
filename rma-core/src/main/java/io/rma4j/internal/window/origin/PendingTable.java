package io.rma4j.internal.window.origin;

import io.rma4j.internal.engine.Message;
import io.rma4j.internal.window.wire.BulkRecord;
import org.jspecify.annotations.Nullable;

/** The operations at one target that still need their buffers or a reply, numbered in order. It needs the lock. */
final class PendingTable {
    private @Nullable PendingOperation[] entries = new PendingOperation[0];
    private long oldest;
    private long next;

    /** Returns the part of an operation's number that travels in records. */
    static int slot(long id) {
        return (int) id & (BulkRecord.SLOTS - 1);
    }

    /** Returns the number that the next operation will get. */
    long next() {
        return next;
    }

    /** Returns whether the newest is as far ahead of the oldest as slots allow, so that the origin must wait. */
    boolean isFull() {
        return next - oldest == BulkRecord.SLOTS;
    }

    void add(PendingOperation operation) {
        if (entries.length == 0) {
            entries = new PendingOperation[BulkRecord.SLOTS];
        }
        entries[slot(next++)] = operation;
    }

    /** Returns the operation that a reply from a peer names. */
    PendingOperation answeredBy(Message reply) {
        PendingOperation operation = oldest < next ? entries[slot(reply.word(0))] : null;
        if (operation == null) {
            throw Message.malformed("it answers an operation that is not waiting");
        }
        return operation;
    }

    void remove(long id) {
        entries[slot(id)] = null;
        while (oldest < next && entries[slot(oldest)] == null) {
            oldest++;
        }
    }

    boolean areFinishedBelow(long id) {
        return oldest >= id;
    }
}
