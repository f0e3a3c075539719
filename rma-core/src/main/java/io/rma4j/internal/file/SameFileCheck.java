package io.rma4j.internal.file;

import static java.nio.file.StandardOpenOption.WRITE;

import io.rma4j.Communicator;
import io.rma4j.internal.file.collective.CollectiveFileCall;
import io.rma4j.internal.file.collective.CollectiveFileCall.Reports;
import io.rma4j.internal.file.storage.Storage;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether ranks on several hosts have opened one file, and not a local file on each host.
 *
 * <p>Device numbers differ between the hosts that mount one file system, and hosts that were cloned from one image have
 * equal inode numbers and times. So rank 0 <em>marks</em> a writable file with a random modification time, which the
 * other ranks must see, and then puts the old time back. Where it cannot, inode numbers and times must match.
 */
final class SameFileCheck {
    /** Another job that opens the file at the same moment can overwrite the mark and restore it unnoticed. */
    private static final int ATTEMPTS = 5;

    private static final long LARGEST_SHIFT_NANOS = TimeUnit.DAYS.toNanos(1);
    /** The coarsest file systems keep times to two seconds. */
    private static final long LEAST_SHIFT_NANOS = TimeUnit.SECONDS.toNanos(4);

    private static final int CHUNK_BYTES = 256 << 10;
    private static final int TIME = 0;
    private static final int INODE = 1;
    private static final int MARKED = 1;

    private final Communicator ranks;
    private final CollectiveFileCall call;
    private final Path path;
    private final Storage storage;
    private final boolean writable;

    SameFileCheck(Communicator ranks, CollectiveFileCall call, Path path, Storage storage, OpenMode mode) {
        this.ranks = ranks;
        this.call = call;
        this.path = path;
        this.storage = storage;
        writable = mode.has(WRITE);
    }

    /**
     * Returns the first rank whose file is not rank 0's, or -1. Collective. Exact copies of a file that is only read
     * pass, since programs stage their input on local disks.
     *
     * @param readsCopy whether this rank is the one of its host that reads such a copy to compare it
     */
    int firstToDiffer(boolean readsCopy) {
        int differing = compareAttributes();
        for (int attempt = 1; attempt < ATTEMPTS && differing >= 0; attempt++) {
            differing = compareAttributes();
        }
        return differing < 0 || writable ? differing : compareContents(readsCopy);
    }

    private int compareAttributes() {
        boolean first = ranks.rank() == 0;
        FileTime original = first && writable ? mark() : null;
        long before = first ? call.attempt(this::modified, 0L) : 0;
        Reports seen;
        long after;
        try {
            before = call.agree(before).get(0, TIME);
            call.attempt(storage::refresh);
            seen = call.agree(call.attempt(this::modified, 0L), call.attempt(this::inode, 0L));
        } finally {
            after = first ? restore(original, before) : 0;
        }
        Reports outcome = call.agree(after, original == null ? 0 : 1);
        // If the time has moved, another program is writing, and only the inode numbers tell anything.
        boolean steady = outcome.get(0, TIME) == before;
        boolean marked = steady && outcome.get(0, MARKED) != 0;
        for (int rank = 1; rank < ranks.size(); rank++) {
            if ((steady && seen.get(rank, TIME) != before)
                    || (!marked && seen.get(rank, INODE) != seen.get(0, INODE))) {
                return rank;
            }
        }
        return -1;
    }

    /** Returns the time that the mark has replaced, or null if the file cannot be marked. */
    private @Nullable FileTime mark() {
        try {
            FileTime original = Files.getLastModifiedTime(path);
            long shift = ThreadLocalRandom.current().nextLong(LEAST_SHIFT_NANOS, LARGEST_SHIFT_NANOS);
            storage.setModified(FileTime.from(original.toInstant().minusNanos(shift)));
            return Files.getLastModifiedTime(path).equals(original) ? null : original;
        } catch (IOException notTheOwner) {
            return null;
        }
    }

    /** Returns the file's time, and puts the original back unless a write has replaced the mark. */
    private long restore(@Nullable FileTime original, long mark) {
        try {
            long now = modified();
            if (original != null && now == mark) {
                storage.setModified(original);
            }
            return now;
        } catch (IOException deletedMeanwhile) {
            return ~mark;
        }
    }

    private int compareContents(boolean readsCopy) {
        int differing = call.agree(call.attempt(storage::size, 0L)).firstToDiffer(0);
        if (differing >= 0) {
            return differing;
        }
        Reports sums = call.agree(readsCopy ? call.attempt(this::checksum, 0L) : -1);
        for (int rank = 1; rank < ranks.size(); rank++) {
            if (sums.get(rank, 0) >= 0 && sums.get(rank, 0) != sums.get(0, 0)) {
                return rank;
            }
        }
        return -1;
    }

    private long checksum() throws IOException {
        CRC32C sum = new CRC32C();
        byte[] chunk = new byte[CHUNK_BYTES];
        for (long at = 0, count = CHUNK_BYTES; count == CHUNK_BYTES; at += count) {
            count = storage.read(at, MemorySegment.ofArray(chunk));
            sum.update(chunk, 0, (int) count);
        }
        return sum.getValue();
    }

    private long modified() throws IOException {
        return Files.getLastModifiedTime(path).to(TimeUnit.NANOSECONDS);
    }

    private long inode() throws IOException {
        boolean hasInodes = path.getFileSystem().supportedFileAttributeViews().contains("unix");
        return hasInodes ? (Long) Files.getAttribute(path, "unix:ino") : 0;
    }
}
