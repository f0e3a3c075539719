package io.rma4j.internal.file.storage;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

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
    private final boolean readable;
    private final boolean lockable;

    /**
     * The system's locks belong to the process: they do not keep its threads apart, and closing any handle on the file
     * drops them all. So every handle of ours in this JVM locks and closes under one monitor, an interned string that
     * names the file.
     */
    private final Object fileMonitor;

    private ChannelStorage(AsynchronousFileChannel channel, Set<OpenOption> options, String identity) {
        this.channel = channel;
        readable = options.contains(READ);
        fileMonitor = ("io.rma4j.file " + identity).intern();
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
            return new ChannelStorage(channel, options, identify(path));
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    @Override
    public long read(long offset, MemorySegment into) throws IOException {
        long done = 0;
        while (done < into.byteSize()) {
            MemorySegment part = nextPart(into, done);
            ByteBuffer buffer = isWrappable(part) ? part.asByteBuffer() : ByteBuffer.allocate((int) part.byteSize());
            int count = resultOf(channel.read(buffer, offset + done));
            if (count < 0) {
                break;
            }
            if (!isWrappable(part)) {
                part.copyFrom(MemorySegment.ofBuffer(buffer.flip()));
            }
            done += count;
        }
        return done;
    }

    @Override
    public void write(long offset, MemorySegment from) throws IOException {
        long done = 0;
        while (done < from.byteSize()) {
            MemorySegment part = nextPart(from, done);
            if (!isWrappable(part)) {
                part = MemorySegment.ofArray(new byte[(int) part.byteSize()]).copyFrom(part);
            }
            done += resultOf(channel.write(part.asByteBuffer(), offset + done));
        }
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

    @Override
    public void close() throws IOException {
        synchronized (fileMonitor) {
            channel.close();
        }
    }

    private boolean tryUpdate(long offset, long length, Update update) throws IOException {
        synchronized (fileMonitor) {
            try (FileLock lock = tryLock(offset, length)) {
                if (lock != null) {
                    update.run();
                }
                return lock != null;
            }
        }
    }

    private @Nullable FileLock tryLock(long offset, long length) throws IOException {
        try {
            return channel.tryLock(offset, length, false);
        } catch (OverlappingFileLockException heldByOtherCodeInThisJvm) {
            return null;
        }
    }

    /** Some cluster file systems are mounted without locks. The test locks a byte past the end of any real file. */
    private boolean supportsLocks() {
        try {
            tryUpdate(FileView.MAX_OFFSET, 1, () -> {});
            return true;
        } catch (IOException unsupported) {
            return false;
        }
    }

    private static MemorySegment nextPart(MemorySegment segment, long done) {
        int longest = segment.isNative() ? LONGEST_CALL : LONGEST_HEAP_CALL;
        return segment.asSlice(done, Math.min(segment.byteSize() - done, longest));
    }

    private static boolean isWrappable(MemorySegment segment) {
        return segment.isNative() || segment.heapBase().orElse(null) instanceof byte[];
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
