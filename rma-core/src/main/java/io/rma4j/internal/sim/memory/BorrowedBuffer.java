package io.rma4j.internal.sim.memory;

import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.observer.Footprint;
import io.rma4j.internal.sim.race.CallSite;
import io.rma4j.internal.sim.race.RaceReport;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A buffer that an {@code Async} call has borrowed. The engine writes a result into a stand-in, which is copied to the
 * user's buffer only when the contract says that it must be there. So any change to the buffer before then is the user's.
 */
public final class BorrowedBuffer {
    /** A result that spans more than this is written in place, and only the agent watches it. */
    private static final long MOST_STAGED_BYTES = 256 << 20;

    /** The buffer is fingerprinted in up to this many blocks, so that a report can say where it was changed. */
    private static final int MOST_BLOCKS = 32;

    private static final long MIXER = 0x9E3779B97F4A7C15L;

    final AddressRange range;

    /** The number of the event at which its request was seen to end. */
    long returnedAt = Long.MAX_VALUE;

    private final Buffer buffer;
    private final boolean result;
    private final Footprint footprint;
    private final String call;
    private final CallSite site;
    private final @Nullable MemorySegment standIn;
    private final int elementBytes;
    private final long blockBytes;
    private final long @Nullable [] fingerprints;

    /** The start and the end of each piece of a buffer that has gaps, in ascending order. */
    private long @Nullable [] edges;

    /**
     * Borrows a buffer.
     *
     * @param call the method and its peer, for reports
     * @param staged whether a result is to be held back
     * @param watched whether changes are to be found
     */
    public BorrowedBuffer(Buffer buffer, boolean result, String call, CallSite site, boolean staged, boolean watched) {
        this.buffer = buffer;
        this.result = result;
        this.call = call;
        this.site = site;
        footprint = new Footprint(0, buffer.type(), buffer.size());
        long span = footprint.highest();
        range = AddressRange.of(buffer.memory(), footprint.lowest(), span - footprint.lowest());
        elementBytes = AddressRange.elementBytes(range.base());
        blockBytes = Math.max(1, Math.ceilDiv(span, MOST_BLOCKS * elementBytes)) * elementBytes;
        if (result && staged && span <= MOST_STAGED_BYTES) {
            standIn = MemorySegment.ofArray(new long[(int) Math.ceilDiv(span, Long.BYTES)])
                    .asSlice(0, span);
            copy(buffer.memory(), standIn);
        } else {
            standIn = null;
        }
        fingerprints = watched && (standIn != null || !result) ? fingerprints() : null;
    }

    public Buffer buffer() {
        return buffer;
    }

    public boolean isResult() {
        return result;
    }

    /** Returns the buffer to give to the engine. */
    public Buffer lent() {
        return standIn == null ? buffer : new Buffer(standIn, buffer.type());
    }

    /** Describes how the user has changed or released the buffer, or returns null if that is not known to be so. */
    public @Nullable String findChange(int rank) {
        if (fingerprints == null) {
            return null;
        }
        if (!buffer.memory().scope().isAlive()) {
            return describe(rank, "closed the arena of", "its request was done, at " + CallSite.ofCaller());
        }
        int block = Arrays.mismatch(fingerprints, fingerprints());
        if (block < 0) {
            return null;
        }
        String where = elements(block * blockBytes, Math.min(footprint.highest(), (block + 1) * blockBytes));
        return describe(
                rank,
                "changed",
                "a store changed " + (blockBytes > elementBytes ? "some of " : "") + where + ", at "
                        + CallSite.between(site, CallSite.ofCaller()));
    }

    public void deliver() {
        if (standIn != null) {
            copy(standIn, buffer.memory());
        }
    }

    /** Describes an access to the bytes between two addresses while the buffer is borrowed. */
    String describe(int rank, boolean writes, String access, long from, long to, CallSite at) {
        long start = buffer.memory().address();
        String where = elements(Math.max(from, range.from()) - start, Math.min(to, range.to()) - start);
        return describe(rank, writes ? "changed" : "read", access + " covers " + where + ", at " + at);
    }

    /** Returns whether any of its bytes lie between two addresses. */
    boolean overlaps(long from, long to) {
        if (from >= range.to() || to <= range.from() || footprint.isDense()) {
            return from < range.to() && to > range.from();
        }
        long[] sorted = edges != null ? edges : findEdges();
        long offset = from - buffer.memory().address();
        // The first edge above the offset is an end if the offset lies in a piece, and otherwise the next start.
        int found = Arrays.binarySearch(sorted, offset);
        int next = found >= 0 ? found + 1 : -found - 1;
        return next % 2 == 1 || (next < sorted.length && sorted[next] < offset + to - from);
    }

    private long[] findEdges() {
        TreeMap<Long, Long> pieces = new TreeMap<>();
        footprint.forEach((from, to) -> pieces.merge(from, to, Math::max));
        long[] found = new long[2 * pieces.size()];
        int count = 0;
        for (Map.Entry<Long, Long> piece : pieces.entrySet()) {
            if (count > 0 && piece.getKey() <= found[count - 1]) {
                found[count - 1] = Math.max(found[count - 1], piece.getValue());
            } else {
                found[count++] = piece.getKey();
                found[count++] = piece.getValue();
            }
        }
        edges = Arrays.copyOf(found, count);
        return edges;
    }

    private String describe(int rank, String verb, String access) {
        return "rank " + rank + " " + verb + " a borrowed buffer of " + buffer.size()
                + " bytes; an await of the request, or a call that covers it, must come first:\n  rank " + rank + ": "
                + call + " borrowed " + (footprint.isDense() ? "" : "parts of ")
                + elements(footprint.lowest(), footprint.highest()) + ", at " + site + "\n  rank " + rank + ": "
                + access;
    }

    private String elements(long from, long to) {
        return elementBytes == 1 ? "bytes [" + from + ", " + to + ")" : RaceReport.elements(from, to, elementBytes);
    }

    private void copy(MemorySegment source, MemorySegment destination) {
        footprint.forEach((from, to) -> MemorySegment.copy(source, from, destination, from, to - from));
    }

    private long[] fingerprints() {
        long[] hashes = new long[(int) Math.ceilDiv(footprint.highest(), blockBytes)];
        footprint.forEach((from, to) -> {
            for (int block = (int) (from / blockBytes); block * blockBytes < to; block++) {
                long start = block * blockBytes;
                hashes[block] = mix(hashes[block], Math.max(from, start), Math.min(to, start + blockBytes));
            }
        });
        return hashes;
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
