package io.rma4j.internal.file.storage;

import io.rma4j.internal.file.request.Direction;
import io.rma4j.internal.file.request.Hint;
import io.rma4j.internal.file.request.Hints;
import io.rma4j.internal.file.request.Pieces;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/**
 * Moves a list of file pieces to or from packed memory. Pieces that lie close together share one access to the span that
 * covers them. For a write that means reading the span and writing it back, so <em>every</em> write holds a lock on its
 * range: one that took none could land in a hole in between, and be undone.
 */
public final class Sieve implements AutoCloseable {
    /** Skipping a longer hole costs more than a system call does. */
    private static final long AUTOMATIC_GAP = 16 << 10;

    private final Storage storage;
    private final Direction direction;
    private final boolean enabled;
    private final long longestSpan;
    private final long longestGap;
    private final long leastPercent;
    private final IoBuffer spanBuffer = new IoBuffer();

    // The pieces that wait to share an access, their span, and where they start in the packed memory.
    private final Pieces group = new Pieces();
    private long low;
    private long high;
    private long packedOffset;

    public Sieve(Storage storage, Direction direction, Hints hints, long longestSpan) {
        this.storage = storage;
        this.direction = direction;
        this.longestSpan = longestSpan;
        long mode = hints.sieving(direction);
        enabled = mode != Hint.NEVER && (direction == Direction.READ || storage.canRewrite());
        longestGap = mode == Hint.ALWAYS ? longestSpan : AUTOMATIC_GAP;
        leastPercent = hints.get(Hint.SIEVE_THRESHOLD);
    }

    /** Reads or writes the pieces. For a read they must all lie within the file. */
    public void move(Pieces file, MemorySegment packed) throws IOException {
        packedOffset = 0;
        for (int i = 0; i < file.entries(); i++) {
            long length = file.length(i);
            long stride = file.stride(i);
            for (long done = 0; done < file.count(i); ) {
                long offset = file.offset(i) + done * stride;
                if (!admits(offset, length)) {
                    flush(packed);
                    low = offset;
                    high = offset;
                }
                long count = Math.min(file.count(i) - done, fitting(offset, length, stride));
                group.add(offset, length, stride, count);
                high = Math.max(high, offset + (count - 1) * stride + length);
                done += count;
            }
        }
        flush(packed);
    }

    @Override
    public void close() {
        spanBuffer.close();
    }

    private boolean admits(long offset, long length) {
        return group.bytes() > 0
                && offset >= low
                && offset - high <= longestGap
                && offset + length - low <= longestSpan;
    }

    private long fitting(long offset, long length, long stride) {
        if (stride <= 0 || stride - length > longestGap) {
            return 1;
        }
        return 1 + Math.max(0, low + longestSpan - offset - length) / stride;
    }

    private void flush(MemorySegment packed) throws IOException {
        if (group.bytes() == 0) {
            return;
        }
        boolean sieving =
                enabled && !group.isOnePair() && group.bytes() * 100.0 >= leastPercent * (double) (high - low);
        Storage.Update access = sieving ? () -> moveSpan(packed) : () -> moveEach(packed);
        if (direction == Direction.WRITE) {
            storage.locked(low, high - low, access);
        } else {
            access.run();
        }
        packedOffset += group.bytes();
        group.clear();
    }

    private void moveSpan(MemorySegment packed) throws IOException {
        MemorySegment span = spanBuffer.take(high - low);
        if (direction == Direction.READ) {
            readFully(low, span);
            group.copy(true, span, low, packed, packedOffset);
        } else {
            span.asSlice(storage.read(low, span)).fill((byte) 0);
            group.copy(false, span, low, packed, packedOffset);
            storage.write(low, span);
        }
    }

    private void moveEach(MemorySegment packed) throws IOException {
        long at = packedOffset;
        for (int i = 0; i < group.entries(); i++) {
            for (long k = 0; k < group.count(i); k++) {
                MemorySegment piece = packed.asSlice(at, group.length(i));
                long offset = group.offset(i) + k * group.stride(i);
                if (direction == Direction.READ) {
                    readFully(offset, piece);
                } else {
                    storage.write(offset, piece);
                }
                at += piece.byteSize();
            }
        }
    }

    private void readFully(long offset, MemorySegment into) throws IOException {
        long count = storage.read(offset, into);
        if (count < into.byteSize()) {
            throw new EOFException("the file was cut short during the read: it has no byte " + (offset + count));
        }
    }
}
