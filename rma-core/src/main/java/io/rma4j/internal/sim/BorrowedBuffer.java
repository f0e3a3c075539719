package io.rma4j.internal.sim;

import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.observer.Footprint;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/**
 * A buffer that an {@code Async} call has borrowed. The engine writes a result into a stand-in, which is copied to the
 * user's buffer only when the contract says that it must be there. So any change to the buffer before then is the user's.
 */
final class BorrowedBuffer {
    /** A result that spans more than this is written in place, and is not watched. */
    private static final long MOST_STAGED_BYTES = 256 << 20;

    private static final long MIXER = 0x9E3779B97F4A7C15L;

    private final Buffer buffer;
    private final Footprint footprint;
    private final @Nullable MemorySegment standIn;
    private final boolean result;
    private final boolean watched;
    private final long fingerprint;

    BorrowedBuffer(Buffer buffer, boolean result, Scenario scenario) {
        this.buffer = buffer;
        this.result = result;
        footprint = new Footprint(0, buffer.type(), buffer.size());
        boolean staged =
                result && (scenario.varied() || scenario.checksRaces()) && footprint.highest() <= MOST_STAGED_BYTES;
        watched = scenario.checksRaces() && (staged || !result);
        fingerprint = watched ? fingerprint() : 0;
        if (staged) {
            long span = footprint.highest();
            standIn = MemorySegment.ofArray(new long[(int) Math.ceilDiv(span, Long.BYTES)])
                    .asSlice(0, span);
            copy(buffer.memory(), standIn);
        } else {
            standIn = null;
        }
    }

    boolean isResult() {
        return result;
    }

    /** Returns the buffer to give to the engine. */
    Buffer lent() {
        return standIn == null ? buffer : new Buffer(standIn, buffer.type());
    }

    long size() {
        return buffer.size();
    }

    boolean isAlive() {
        return buffer.memory().scope().isAlive();
    }

    /** Returns whether the user is known to have changed or released the buffer. */
    boolean isBroken() {
        return watched && (!isAlive() || fingerprint() != fingerprint);
    }

    void deliver() {
        if (standIn != null) {
            copy(standIn, buffer.memory());
        }
    }

    private void copy(MemorySegment source, MemorySegment destination) {
        footprint.forEach((from, to) -> MemorySegment.copy(source, from, destination, from, to - from));
    }

    private long fingerprint() {
        long[] hash = {0};
        footprint.forEach((from, to) -> hash[0] = mix(hash[0], from, to));
        return hash[0];
    }

    private long mix(long start, long from, long to) {
        MemorySegment memory = buffer.memory();
        long hash = start;
        long offset = from;
        for (; offset + Long.BYTES <= to; offset += Long.BYTES) {
            hash = step(hash, memory.get(ValueLayout.JAVA_LONG_UNALIGNED, offset));
        }
        for (; offset < to; offset++) {
            hash = step(hash, memory.get(ValueLayout.JAVA_BYTE, offset));
        }
        return hash;
    }

    /** It is one-to-one in each argument, so a change to a single word is never missed. */
    private static long step(long hash, long word) {
        long mixed = (hash ^ word) * MIXER;
        return (mixed ^ (mixed >>> 32)) * MIXER + 1;
    }
}
