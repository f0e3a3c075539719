package io.rma4j.internal.file.request;

import io.rma4j.internal.type.Cursor;
import io.rma4j.internal.type.Shape;

/**
 * A client's half of the request builder: turns the byte counts that one aggregator announces into lists of the client's
 * memory. It can work ahead while the client waits; the lists come out the same.
 */
public final class ClientRequests {
    /** How much data is listed ahead of time. */
    public static final long PRECOMPUTED_BYTES = 2 << 20;

    private final RealmCursor file;
    private final Cursor memory;
    private final Pieces ahead = new Pieces();
    private int aheadEntry;
    private long usedOfEntry;

    public ClientRequests(FileAccess access, Shape memoryType, Realms realms, int aggregator) {
        file = new RealmCursor(access, realms, aggregator);
        memory = new Cursor(memoryType);
    }

    /** Lists what comes next, within these limits, unless some of an earlier list is left. */
    public void precompute(long maxBytes, int maxEntries) {
        if (aheadEntry == ahead.entries()) {
            ahead.clear();
            aheadEntry = 0;
            walk(ahead, maxBytes, maxEntries);
        }
    }

    /** Replaces a list's content with the next bytes: all that are wanted, or as many as a list may hold. */
    public void take(long wanted, Pieces into) {
        into.clear();
        while (into.bytes() < wanted && aheadEntry < ahead.entries()) {
            takePrecomputed(wanted - into.bytes(), into);
        }
        walk(into, wanted, Pieces.MAX_ENTRIES);
    }

    private void takePrecomputed(long wanted, Pieces into) {
        long length = ahead.length(aheadEntry);
        long stride = ahead.stride(aheadEntry);
        long index = usedOfEntry / length;
        long usedOfPair = usedOfEntry % length;
        long offset = ahead.offset(aheadEntry) + index * stride + usedOfPair;
        long taken = Math.min(length - usedOfPair, wanted);
        long pairs = taken < length ? 1 : Math.min(ahead.count(aheadEntry) - index, wanted / length);
        into.add(offset, taken, stride, pairs);
        usedOfEntry += taken * pairs;
        if (usedOfEntry == length * ahead.count(aheadEntry)) {
            aheadEntry++;
            usedOfEntry = 0;
        }
    }

    /** Within one block of the realm the access is consecutive data, so the file's pieces need no walk. */
    private void walk(Pieces into, long maxBytes, int maxEntries) {
        while (into.bytes() < maxBytes && into.entries() < maxEntries && !file.hasEnded()) {
            memory.seek(file.consumed());
            file.skip(into.addFrom(memory, 0, Math.min(maxBytes - into.bytes(), file.leftInBlock()), maxEntries));
        }
    }
}
