package io.rma4j.internal.engine;

import org.jspecify.annotations.Nullable;

/**
 * The table of records, with the number of 64-bit words in each. A record is a header, its words, and for a piece,
 * data. The class that writes a type also handles it, and says what its words mean.
 */
public enum MessageType {
    // FailureDetector
    HEARTBEAT(0),
    FAILED(4),
    // Closing
    CLOSED_AFTER(2),
    SUBTREE_CLOSED(0),
    ALL_CLOSED(0),
    WATCH(0),
    GONE(0),
    // Messenger
    EAGER(4),
    EAGER_CREDIT(1),
    OFFER(4),
    ACCEPT(1),
    WITHDRAW(1),
    PAYLOAD(4),
    // StepExecutor and CallSequence
    COLLECTIVE(4),
    COLLECTIVE_CREDIT(1),
    PROBE(3),
    PASSED(1),
    BROKEN(4),
    // WaitCycles
    WAITING(1),
    WAIT_TOKEN(4),
    // MailboxChannel
    MAIL(4),
    MAIL_CREDIT(2),
    MAIL_STALLED(0),
    MAIL_COUNTS(3),
    MAIL_ANSWER(2),
    // ScalarMessages
    PUT_SCALAR(2),
    ACCUMULATE_SCALAR(2),
    SIGNAL(2),
    FETCH_SCALAR(4),
    // BulkMessages, TypeCache and Replies
    BULK(4),
    TYPE(4),
    SCALAR_REPLY(2),
    BULK_REPLY(4),
    REFUSED(3),
    // EpochMessages
    FLUSH(1),
    FLUSHED(1),
    LOCK(1),
    LOCK_ANSWER(1),
    LOCK_WITHDRAW(1),
    UNLOCK(0),
    POST(0),
    COMPLETE(1),
    // RdmaKeys
    REVOKE(0),
    REVOKED(0);

    private static final MessageType[] BY_CODE = values();
    static final int COUNT = BY_CODE.length;

    private final int wordBytes;

    MessageType(int words) {
        this.wordBytes = words * Long.BYTES;
    }

    static @Nullable MessageType of(int code) {
        return code < COUNT ? BY_CODE[code] : null;
    }

    @SuppressWarnings("EnumOrdinal") // All ranks of a job run the same version.
    int code() {
        return ordinal();
    }

    int wordBytes() {
        return wordBytes;
    }
}
