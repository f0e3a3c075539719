package io.rma4j.internal.engine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.rma4j.Op;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.memory.Copies;
import io.rma4j.internal.memory.Scalars;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;

/**
 * The record that a handler is looking at, valid until it returns. A frame is a sequence of records, each starting at a
 * multiple of eight bytes with a header: type (8 bits), length of words and data (24), and the receiver's handle (32).
 */
public final class Message {
    /** A record breaks the protocol. Of all that a handler may throw, only this blames the sender. */
    static final class MalformedException extends RuntimeException {
        private static final long serialVersionUID = 1;

        MalformedException(String problem) {
            super(problem);
        }
    }

    static final int HEADER = Long.BYTES;
    static final int MAX_WORD_BYTES = 4 * Long.BYTES;
    static final int MAX_LENGTH = (1 << 24) - 1;

    /** The header and the words. They are copied, so that a sender cannot change them after a check. */
    private final long[] start = new long[1 + MAX_WORD_BYTES / Long.BYTES];

    private MemorySegment frame = Buffer.NONE.memory();
    private MessageType type = MessageType.HEARTBEAT;
    private long wordsAt;
    private long dataAt;
    private int dataLength;
    private int source;
    private int placed;

    static long header(MessageType type, int length, int handle) {
        return (long) handle << 32 | (long) length << 8 | type.code();
    }

    static int typeCode(long header) {
        return (int) header & 0xff;
    }

    static int length(long header) {
        return (int) header >>> 8;
    }

    static int handle(long header) {
        return (int) (header >>> 32);
    }

    /** Rounds a length up to whole words. */
    public static int padded(int length) {
        return (length + Long.BYTES - 1) & -Long.BYTES;
    }

    /** Rejects a record whose fields break the protocol. That fails the job, naming the sender. */
    public static void require(boolean valid, String problem) {
        if (!valid) {
            throw malformed(problem);
        }
    }

    /** Returns what a handler throws to reject a record, as {@link #require} does. */
    public static RuntimeException malformed(String problem) {
        return new MalformedException(problem);
    }

    /** Returns the element that a record names, or rejects the record. */
    public static Element element(int code) {
        require(code >= 0 && code < Element.COUNT, "it names no element");
        return Element.ofCode(code);
    }

    /** Returns the operation that a record names, or rejects the record. */
    public static Op op(int code) {
        require(code >= 0 && code < Scalars.OP_COUNT, "it names no operation");
        return Scalars.op(code);
    }

    /** Adds two of a record's numbers, or rejects the record if they overflow. */
    public static long sum(long a, long b) {
        require((a + b < a) == (b < 0), "its numbers overflow");
        return a + b;
    }

    /** Reads the start of a record that has at most {@code available} bytes, and returns its header. */
    long read(MemorySegment frame, long at, int available) {
        this.frame = frame;
        Copies.fewWords(frame, at, start, Math.min(start.length, available / Long.BYTES));
        return start[0];
    }

    void select(MessageType type, int source, long wordsAt, int length, int placed) {
        this.type = type;
        this.placed = placed;
        this.source = source;
        this.wordsAt = wordsAt;
        this.dataAt = wordsAt + type.wordBytes();
        this.dataLength = length - type.wordBytes();
    }

    public MessageType type() {
        return type;
    }

    /** Returns the sender's rank in the record's context. */
    public int source() {
        return source;
    }

    public long word(int index) {
        return start[1 + index];
    }

    /** Copies words from the {@code first} on, counting the data as more words. */
    public void copyWords(int first, MemorySegment into, int count) {
        Copies.bulk(frame, wordsAt + (long) first * Long.BYTES, into, 0, (long) count * Long.BYTES);
    }

    /** Returns the memory that holds the data. */
    public MemorySegment frame() {
        return frame;
    }

    public long dataAt() {
        return dataAt;
    }

    public int dataLength() {
        return dataLength;
    }

    /** Returns how many of the data's first bytes are in {@link Handler#placeOf} already, and not in the frame. */
    public int placed() {
        return placed;
    }

    /** Returns the data of a record written by {@link Peer#replyText}. */
    public String text() {
        return new String(frame.asSlice(dataAt, dataLength).toArray(JAVA_BYTE), StandardCharsets.UTF_8);
    }
}
