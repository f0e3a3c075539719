package io.rma4j.internal.file.storage;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.rma4j.internal.file.request.Direction;
import io.rma4j.internal.file.request.FileView;
import io.rma4j.internal.platform.Threads;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A file reached by system calls. An interrupt would close a {@code FileChannel}, but not an asynchronous channel, whose
 * work is done here on the caller's thread. Nothing is mapped, so a truncated file or a full disk is only an exception.
 */
public final class ChannelStorage implements Storage {
    /** How long a write waits for a range that another program has locked. */
    private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(60);

    private static final long LONGEST_PAUSE_NANOS = 2_000_000;
    private static final int LONGEST_CALL = 1 << 30;
    /** The JDK copies heap data through a native buffer of the same size, which it then keeps for the thread. */
    private static final int LONGEST_HEAP_CALL = 256 << 10;

    private final AsynchronousFileChannel channel;
    private final Path path;
    private final boolean readable;
    private final boolean lockable;

    /**
     * The system's locks belong to the process: they do not keep its threads apart, and closing any handle on the file
     * drops them all. So every handle of ours in this JVM locks and closes under one monitor, an interned string that
     * names the file.
     */
    private final Object fileMonitor;

    /** From JDK 26 on, an asynchronous channel refuses memory of a confined arena. Its first refusal sets this. */
    private volatile boolean refusesConfined;

    ChannelStorage(AsynchronousFileChannel channel, Path path, Set<OpenOption> options) throws IOException {
        this.channel = channel;
        this.path = path;
        readable = options.contains(READ);
        fileMonitor = ("io.rma4j.file " + identify(path)).intern();
        lockable = options.contains(WRITE) && supportsLocks();
    }

    /** Opens a file, for reading too where that is allowed, since a sieving write reads. */
    public static Storage open(Path path, Set<OpenOption> options) throws IOException {
        if (Files.isDirectory(path)) {
            throw new FileSystemException(path.toString(), null, "Is a directory");
        }
        Set<OpenOption> widened = new HashSet<>(options);
        widened.add(READ);
        try {
            return openExactly(path, widened);
        } catch (AccessDeniedException e) {
            if (options.contains(READ)) {
                throw e;
            }
            return openExactly(path, options);
        }
    }

    /** Returns a text that is the same for all names of one file on one host. */
    public static String identify(Path path) throws IOException {
        Object key = Files.readAttributes(path, BasicFileAttributes.class).fileKey();
        return (key == null ? path.toRealPath() : key).toString();
    }

    private static Storage openExactly(Path path, Set<OpenOption> options) throws IOException {
        AsynchronousFileChannel channel = AsynchronousFileChannel.open(path, options, new CallerExecutor());
        try {
            return new ChannelStorage(channel, path, options);
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    @Override
    public long read(long offset, MemorySegment into) throws IOException {
        return transfer(Direction.READ, offset, into);
    }

    @Override
    public void write(long offset, MemorySegment from) throws IOException {
        var _ = transfer(Direction.WRITE, offset, from);
    }

    @Override
    public void locked(long offset, long length, Update update) throws IOException {
        if (!lockable) {
            update.run();
            return;
        }
        long start = System.nanoTime();
        for (long pause = 20_000;
                !tryUpdate(offset, length, update);
                pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS)) {
            if (System.nanoTime() - start > LOCK_TIMEOUT.toNanos()) {
                throw new IOException("another program has kept bytes [" + offset + ", " + (offset + length)
                        + ") locked for " + LOCK_TIMEOUT.toSeconds() + " s");
            }
            var _ = Threads.uninterrupted(pause, nanos -> {
                TimeUnit.NANOSECONDS.sleep(nanos);
                return true;
            });
        }
    }

    @Override
    public boolean canRewrite() {
        return readable && lockable;
    }

    @Override
    public long size() throws IOException {
        return channel.size();
    }

    @Override
    public void truncate(long size) throws IOException {
        channel.truncate(size);
    }

    @Override
    public void force() throws IOException {
        channel.force(true);
    }

    /**
     * An NFS client checks its cache against the server when a file is locked or opened. This does both, since a mount
     * may lack locks, and the file may have been renamed or deleted.
     */
    @Override
    public void refresh() throws IOException {
        synchronized (fileMonitor) {
            boolean locked = supportsLocks();
            try {
                AsynchronousFileChannel.open(path, Set.of(readable ? READ : WRITE), new CallerExecutor())
                        .close();
            } catch (FileSystemException cannotOpenAgain) {
                if (!locked) {
                    throw cannotOpenAgain;
                }
            }
        }
    }

    /** The JDK opens and closes the file for this. */
    @Override
    public void setModified(FileTime time) throws IOException {
        synchronized (fileMonitor) {
            Files.setLastModifiedTime(path, time);
        }
    }

    @Override
    public void close() throws IOException {
        synchronized (fileMonitor) {
            channel.close();
        }
    }

    private boolean tryUpdate(long offset, long length, Update update) throws IOException {
        synchronized (fileMonitor) {
            try (FileLock lock = tryLock(offset, length, false)) {
                if (lock != null) {
                    update.run();
                }
                return lock != null;
            }
        }
    }

    private @Nullable FileLock tryLock(long offset, long length, boolean shared) throws IOException {
        try {
            return channel.tryLock(offset, length, shared);
        } catch (OverlappingFileLockException heldByOtherCodeInThisJvm) {
            return null;
        }
    }

    /** Some cluster file systems are mounted without locks. The test locks a byte past the end of any real file. */
    private boolean supportsLocks() {
        synchronized (fileMonitor) {
            try (FileLock _ = tryLock(FileView.MAX_OFFSET, 1, readable)) {
                return true;
            } catch (IOException unsupported) {
                return false;
            }
        }
    }

    /** Returns the number of bytes moved, which is all of them unless a read reaches the end of the file. */
    private long transfer(Direction direction, long offset, MemorySegment data) throws IOException {
        if (!isWrappable(data) || (refusesConfined && isConfined(data))) {
            return transferThroughArray(direction, offset, data);
        }
        int longest = data.isNative() ? LONGEST_CALL : LONGEST_HEAP_CALL;
        long done = 0;
        try {
            while (done < data.byteSize()) {
                ByteBuffer part = data.asSlice(done, Math.min(data.byteSize() - done, longest))
                        .asByteBuffer();
                int count = resultOf(
                        direction == Direction.READ
                                ? channel.read(part, offset + done)
                                : channel.write(part, offset + done));
                if (count < 0) {
                    break;
                }
                done += count;
            }
            return done;
        } catch (IllegalArgumentException e) {
            if (!isConfined(data)) {
                throw e;
            }
            refusesConfined = true;
            return transferThroughArray(direction, offset, data);
        }
    }

    private long transferThroughArray(Direction direction, long offset, MemorySegment data) throws IOException {
        MemorySegment array = MemorySegment.ofArray(new byte[(int) Math.min(data.byteSize(), LONGEST_HEAP_CALL)]);
        long done = 0;
        while (done < data.byteSize()) {
            MemorySegment part = array.asSlice(0, Math.min(data.byteSize() - done, LONGEST_HEAP_CALL));
            if (direction == Direction.WRITE) {
                MemorySegment.copy(data, done, part, 0, part.byteSize());
            }
            long count = transfer(direction, offset + done, part);
            if (direction == Direction.READ) {
                MemorySegment.copy(part, 0, data, done, count);
            }
            done += count;
            if (count < part.byteSize()) {
                break;
            }
        }
        return done;
    }

    /** Only native memory and byte arrays can become a {@link ByteBuffer}. A read-only segment hides its array. */
    private static boolean isWrappable(MemorySegment segment) {
        return segment.isNative() || segment.heapBase().orElse(null) instanceof byte[];
    }

    private static boolean isConfined(MemorySegment segment) {
        return !segment.isAccessibleBy(Thread.ofVirtual().unstarted(() -> {}));
    }

    private static int resultOf(Future<Integer> call) throws IOException {
        if (!Threads.uninterrupted(Long.MAX_VALUE, _ -> succeeds(call))) {
            throw call.exceptionNow() instanceof IOException cause ? cause : new IOException(call.exceptionNow());
        }
        return call.resultNow();
    }

    private static boolean succeeds(Future<Integer> call) throws InterruptedException {
        try {
            return call.get() != null;
        } catch (ExecutionException _) {
            return false;
        }
    }
}
