package io.rma4j.internal.file.request;

/** One rank's share of a call: so many bytes of its view, from a position. */
public record FileAccess(FileView view, long position, long bytes) {
    long end() {
        return position + bytes;
    }

    /** Returns the file offset of the first byte, which must exist. */
    public long low() {
        return view.fileOffset(position);
    }

    /** Returns one past the file offset of the last byte, which must exist. */
    public long high() {
        return view.fileOffset(end() - 1) + 1;
    }

    /** Returns the part that a read finds in a file of this size. */
    public FileAccess within(long fileSize) {
        return new FileAccess(view, position, view.readable(position, bytes, fileSize));
    }
}
