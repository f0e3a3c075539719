package io.rma4j.internal.file.request;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.rma4j.internal.type.Cursor;
import io.rma4j.internal.type.Order;
import io.rma4j.internal.type.Shape;
import io.rma4j.internal.type.Shapes;

/** The bytes of a file that one rank sees: a type, repeated from a displacement. Positions count visible bytes. */
public record FileView(long displacement, Shape type) {
    /** Offsets stay below this, so that sums of two cannot overflow. */
    public static final long MAX_OFFSET = 1L << 62;

    public static final FileView PLAIN = new FileView(0, Shapes.of(JAVA_BYTE));

    /** Returns a view that keeps MPI's rules, or throws {@link IllegalArgumentException}. */
    public static FileView checked(long displacement, Shape type, boolean writable) {
        if (displacement < 0 || displacement > MAX_OFFSET) {
            throw new IllegalArgumentException("a view's displacement must be from 0 to 2^62, but is " + displacement);
        }
        if (type.size() > 0) {
            if (type.lowest() < 0) {
                throw new IllegalArgumentException("a view's type has an element at offset " + type.lowest());
            }
            if (type.extent() <= 0 || !type.repeatedOrder().implies(Order.NON_DECREASING)) {
                throw new IllegalArgumentException(
                        "a view's offsets must not decrease, within its type or from one copy to the next: " + type);
            }
            if (writable && !type.repeatedOrder().implies(Order.ASCENDING)) {
                throw new IllegalArgumentException("the view of a writable file must not overlap itself: " + type);
            }
        }
        return new FileView(displacement, type);
    }

    public boolean isEmpty() {
        return type.size() == 0;
    }

    /** Returns whether no byte is seen twice. Only such views can be cut by file offset. */
    public boolean ascends() {
        return isEmpty() || type.repeatedOrder().implies(Order.ASCENDING);
    }

    public Cursor cursorAt(long position) {
        Cursor cursor = new Cursor(type);
        cursor.seek(position);
        return cursor;
    }

    long fileOffset(long position) {
        return displacement + cursorAt(position).offset();
    }

    /** Returns the position of the first byte at or above a file offset. The view must ascend. */
    long positionAt(long fileOffset) {
        return type.bytesBelow(fileOffset - displacement);
    }

    /** Throws {@link IndexOutOfBoundsException} unless a file could hold so many bytes from a position. */
    public void checkRange(long position, long bytes) {
        boolean fits = position >= 0 && bytes <= MAX_OFFSET - position;
        if (fits && bytes > 0 && !isEmpty()) {
            long last = position + bytes - 1;
            long room =
                    MAX_OFFSET - displacement - 1 - cursorAt(last % type.size()).offset();
            fits = room >= 0 && last / type.size() <= room / type.extent();
        }
        if (!fits) {
            throw new IndexOutOfBoundsException("an access of " + bytes + " bytes at offset " + position
                    + " of the view lies outside any file, whose offsets run from 0 to 2^62");
        }
    }

    /** Returns how many of so many bytes from a position come before the first that is past the end of the file. */
    long readable(long position, long bytes, long fileSize) {
        if (isEmpty()) {
            return 0;
        }
        if (ascends()) {
            return Math.clamp(positionAt(fileSize) - position, 0, bytes);
        }
        Cursor cursor = cursorAt(position);
        long found = 0;
        while (found < bytes) {
            long length = cursor.adjacent(bytes - found);
            long inFile = Math.clamp(fileSize - displacement - cursor.offset(), 0, length);
            found += inFile;
            if (inFile < length) {
                break;
            }
            cursor.skipBlocks(1, length);
        }
        return found;
    }
}
