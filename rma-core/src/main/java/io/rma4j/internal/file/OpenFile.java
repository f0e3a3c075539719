package io.rma4j.internal.file;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.rma4j.Communicator;
import io.rma4j.datatype.Datatype;
import io.rma4j.internal.engine.ResourceOwner;
import io.rma4j.internal.file.collective.AccessPattern;
import io.rma4j.internal.file.collective.CollectiveFileCall;
import io.rma4j.internal.file.collective.CollectiveFileCall.Name;
import io.rma4j.internal.file.collective.TwoPhase;
import io.rma4j.internal.file.request.Direction;
import io.rma4j.internal.file.request.FileAccess;
import io.rma4j.internal.file.request.FileView;
import io.rma4j.internal.file.request.Hint;
import io.rma4j.internal.file.request.Hints;
import io.rma4j.internal.file.request.UserBuffer;
import io.rma4j.internal.file.storage.FileErrors;
import io.rma4j.internal.file.storage.IndependentIo;
import io.rma4j.internal.file.storage.Storage;
import io.rma4j.internal.type.Shape;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/** One rank's side of an open parallel file: checks each call, and sends it down the collective or independent path. */
public final class OpenFile implements AutoCloseable {
    private final Communicator ranks;
    private final int rank;
    private final Path path;
    private final OpenMode mode;
    private final Storage storage;
    private final TwoPhase twoPhase;
    private final boolean oneHost;
    /** The hints for a range whose holes other ranks may be writing. A file lock may not reach other hosts. */
    private final Hints sharedRangeHints;
    /** Independent calls hold the read lock. A collective write between hosts excludes them with the write lock. */
    private final ReadWriteLock writers = new ReentrantReadWriteLock();

    private final @Nullable ResourceOwner owner;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile FileView view = FileView.PLAIN;

    private record Request(FileAccess access, UserBuffer memory, long fileSize) {
        static final Request NONE = new Request(
                new FileAccess(FileView.PLAIN, 0, 0), new UserBuffer(MemorySegment.NULL, FileView.PLAIN.type()), 0);
    }

    OpenFile(
            Communicator ranks,
            Path path,
            OpenMode mode,
            Storage storage,
            TwoPhase twoPhase,
            boolean oneHost,
            @Nullable ResourceOwner owner) {
        this.ranks = ranks;
        this.rank = ranks.rank();
        this.path = path;
        this.mode = mode;
        this.storage = storage;
        this.twoPhase = twoPhase;
        this.oneHost = oneHost;
        sharedRangeHints = oneHost ? mode.hints() : mode.hints().withoutAutomaticWriteSieving();
        this.owner = owner;
    }

    public void setView(long displacement, Datatype type) {
        CollectiveFileCall call = begin(Name.SET_VIEW);
        FileView next = call.attempt(() -> FileView.checked(displacement, Shape.of(type), mode.has(WRITE)), view);
        call.agree();
        view = next;
        twoPhase.forgetViews();
    }

    /** Reads or writes together with all ranks. Without a memory type, the data is the whole segment. */
    public long moveAll(Direction direction, long offset, MemorySegment data, @Nullable Datatype memoryType) {
        CollectiveFileCall call = begin(direction == Direction.READ ? Name.READ_ALL : Name.WRITE_ALL);
        Request request = call.attempt(() -> check(direction, offset, data, memoryType), Request.NONE);
        AccessPattern pattern = AccessPattern.gather(call, direction, request.access(), request.fileSize());
        if (oneHost || direction == Direction.READ) {
            return moveAll(call, pattern, request);
        }
        // Once every rank holds its lock, no other write of this job can land in a hole that this call rewrites. All
        // ranks have entered the call by now, so none can be waiting for a thread that the lock holds up.
        writers.writeLock().lock();
        try {
            call.agree();
            return moveAll(call, pattern, request);
        } finally {
            writers.writeLock().unlock();
        }
    }

    /** Reads or writes without the other ranks. Without a memory type, the data is the whole segment. */
    public long move(Direction direction, long offset, MemorySegment data, @Nullable Datatype memoryType) {
        return independently(direction == Direction.READ ? "read" : "write", () -> {
            Request request = check(direction, offset, data, memoryType);
            FileAccess access =
                    direction == Direction.READ ? request.access().within(request.fileSize()) : request.access();
            writers.readLock().lock();
            try {
                IndependentIo.move(storage, sharedRangeHints, direction, access, request.memory());
            } finally {
                writers.readLock().unlock();
            }
            return access.bytes();
        });
    }

    public long size() {
        return independently("size", storage::size);
    }

    public void resize(long size) {
        CollectiveFileCall call = begin(Name.RESIZE);
        call.attempt(() -> {
            requireOpenFor(Direction.WRITE);
            if (size < 0 || size > FileView.MAX_OFFSET) {
                throw new IllegalArgumentException("a file's size must be from 0 to 2^62, but is " + size);
            }
        });
        int differing = call.agree(size).firstToDiffer(0);
        if (differing >= 0) {
            throw new IllegalArgumentException(
                    "rank " + differing + " resizes " + path + " to another size than rank 0");
        }
        setSizeForAll(call, size);
    }

    public void sync() {
        CollectiveFileCall call = begin(Name.SYNC);
        if (mode.has(WRITE)) {
            call.attempt(storage::force);
        }
        makeVisible(call);
    }

    /** Waits for no other rank, since one that is leaving by an exception may never call it. */
    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        if (owner != null) {
            owner.disown(this);
        }
        try (Communicator _ = ranks;
                TwoPhase _ = twoPhase;
                Storage _ = storage) {
            if (rank == 0 && mode.has(DELETE_ON_CLOSE)) {
                Files.deleteIfExists(path);
            }
        } catch (IOException e) {
            throw FileErrors.of(rank, "close", path, e);
        }
    }

    /** Collective. */
    void setSizeForAll(CollectiveFileCall call, long size) {
        if (rank == 0) {
            call.attempt(() -> setSize(size));
            if (!oneHost) {
                call.attempt(storage::force);
            }
        }
        makeVisible(call);
    }

    /** Ends a collective call, once every host sees what any rank has forced to storage. */
    private void makeVisible(CollectiveFileCall call) {
        call.agree();
        if (!oneHost) {
            call.attempt(storage::refresh);
            call.agree();
        }
    }

    private long moveAll(CollectiveFileCall call, AccessPattern pattern, Request request) {
        FileAccess access = pattern.clip(request.access());
        boolean together = twoPhase.suits(pattern);
        if (together) {
            twoPhase.move(call, pattern, view, request.memory());
        }
        if (!together || !view.ascends()) {
            Hints hints = pattern.interleaves() ? sharedRangeHints : mode.hints();
            call.attempt(() -> IndependentIo.move(storage, hints, pattern.direction(), access, request.memory()));
        }
        call.agree();
        return access.bytes();
    }

    private void setSize(long size) throws IOException {
        if (size == 0 || size <= storage.size()) {
            storage.truncate(size);
            return;
        }
        storage.locked(size - 1, 1, () -> {
            if (size > storage.size()) {
                storage.write(size - 1, MemorySegment.ofArray(new byte[1]));
            }
        });
    }

    private Request check(Direction direction, long offset, MemorySegment data, @Nullable Datatype memoryType)
            throws IOException {
        requireOpenFor(direction);
        UserBuffer memory = UserBuffer.checked(data, memoryType == null ? null : Shape.of(memoryType), direction);
        FileView current = view;
        current.checkRange(offset, memory.bytes());
        if (current.isEmpty() && direction == Direction.WRITE && memory.bytes() > 0) {
            throw new IllegalArgumentException(
                    "rank " + rank + ": cannot write " + memory.bytes() + " bytes through an empty view");
        }
        boolean needsSize =
                direction == Direction.READ || mode.hints().get(Hint.REALM_SIZE) == Hint.REALMS_BY_FILE_SIZE;
        FileAccess access = new FileAccess(current, offset, current.isEmpty() ? 0 : memory.bytes());
        return new Request(access, memory, needsSize ? storage.size() : 0);
    }

    private void requireOpenFor(Direction direction) {
        if (!mode.has(direction == Direction.READ ? READ : WRITE)) {
            throw new IllegalStateException("rank " + rank + ": " + path + " was opened without " + direction);
        }
    }

    private CollectiveFileCall begin(Name name) {
        if (closed.get()) {
            throw closedError();
        }
        return new CollectiveFileCall(ranks, name, path);
    }

    private long independently(String method, CollectiveFileCall.Computation<Long> work) {
        if (closed.get()) {
            throw closedError();
        }
        try {
            return work.get();
        } catch (ClosedChannelException e) {
            throw closedError();
        } catch (IOException e) {
            throw FileErrors.of(rank, method, path, e);
        }
    }

    private IllegalStateException closedError() {
        return new IllegalStateException("rank " + rank + ": " + path + " is closed");
    }
}
