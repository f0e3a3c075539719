package io.rma4j.internal.file.request;

import io.rma4j.internal.type.Cursor;

/** Walks the part of one client's access that lies in one aggregator's realm. It never points outside the realm. */
public final class RealmCursor {
    private final FileAccess access;
    private final Realms realms;
    private final int aggregator;
    private final Cursor cursor;
    private final long displacement;
    private long blockEnd;
    /** The position at which the access leaves the current block, or ends. */
    private long stop;

    RealmCursor(FileAccess access, Realms realms, int aggregator) {
        this.access = access;
        this.realms = realms;
        this.aggregator = aggregator;
        displacement = access.view().displacement();
        cursor = access.view().cursorAt(access.bytes() == 0 ? 0 : access.position());
        if (access.bytes() > 0) {
            enterRealm();
        }
    }

    boolean hasEnded() {
        return leftInBlock() <= 0;
    }

    public long offset() {
        return displacement + cursor.offset();
    }

    /** Returns how many bytes of the access come before the next one. */
    long consumed() {
        return cursor.position() - access.position();
    }

    long blockEnd() {
        return blockEnd;
    }

    /** Returns how many more bytes of the access lie in the current block. */
    long leftInBlock() {
        return stop - cursor.position();
    }

    /** Returns the length of the next piece, cut to the block and to {@code room}. */
    public long length(long room) {
        return cursor.adjacent(Math.min(room, leftInBlock()));
    }

    /** Returns how many pieces like the next one follow at even steps in this block, itself included. */
    long evenPieces(long room) {
        return cursor.evenBlocks(Math.min(room, leftInBlock()));
    }

    public long stride() {
        return cursor.stride();
    }

    void skipPieces(long pieces, long length) {
        cursor.skipBlocks(pieces, length);
        enterNextBlockIfDone();
    }

    void skip(long bytes) {
        cursor.seek(cursor.position() + bytes);
        enterNextBlockIfDone();
    }

    private void enterNextBlockIfDone() {
        if (hasEnded()) {
            enterRealm();
        }
    }

    private void enterRealm() {
        while (cursor.position() < access.end()) {
            long blockStart = realms.blockFrom(aggregator, offset());
            if (blockStart <= offset()) {
                blockEnd = blockStart + Math.min(realms.size(), FileView.MAX_OFFSET - blockStart);
                stop = Math.min(access.end(), access.view().positionAt(blockEnd));
                return;
            }
            cursor.seekOffset(blockStart - displacement);
        }
    }
}
