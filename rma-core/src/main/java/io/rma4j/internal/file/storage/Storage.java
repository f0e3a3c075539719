package io.rma4j.internal.file.storage;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Set;

/** One rank's handle on a file. Any thread may call it. Tests wrap it to count accesses and to inject faults. */
public interface Storage extends Closeable {
    /** Opens a handle. */
    interface Opener {
        Storage open(Path path, Set<OpenOption> options) throws IOException;
    }

    /** Work on a range of the file that is locked. */
    interface Update {
        void run() throws IOException;
    }

    /** Fills a segment from an offset, and returns how many bytes there were before the end of the file. */
    long read(long offset, MemorySegment into) throws IOException;

    void write(long offset, MemorySegment from) throws IOException;

    /** Runs an update while no other writer that locks can touch a range, if {@link #canRewrite}; else just runs it. */
    void locked(long offset, long length, Update update) throws IOException;

    /** Returns whether a range can be locked, read and written back. */
    boolean canRewrite();

    long size() throws IOException;

    void truncate(long size) throws IOException;

    void force() throws IOException;

    /** Makes this host forget the pages and the size that it has cached, so that it sees what other hosts have forced. */
    void refresh() throws IOException;

    /** Sets the time of the file's last modification. */
    void setModified(FileTime time) throws IOException;
}
