package io.rma4j.internal.file;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.rma4j.Communicator;
import io.rma4j.datatype.Datatype;
import io.rma4j.internal.engine.ResourceOwner;
import io.rma4j.internal.file.Collective.Name;
import io.rma4j.internal.type.Shape;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One rank's side of an open parallel file: checks each call, and sends it down the collective or independent path. */
public final class OpenFile implements AutoCloseable {
    private final Communicator ranks;
    private final int rank;
    private final Path path;
    private final Mode mode;
    private final Storage storage;
    private final TwoPhase twoPhase;
    private final @Nullable ResourceOwner owner;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile View view = View.PLAIN;

    private record Request(Access access, Memory memory, long fileSize) {
        static final Request NONE =
                new Request(new Access(View.PLAIN, 0, 0), new Memory(MemorySegment.NULL, View.PLAIN.type()), 0);
    }

    OpenFile(
            Communicator ranks,
            Path path,
            Mode mode,
            Storage storage,
            TwoPhase twoPhase,
            @Nullable ResourceOwner owner) {
        this.ranks = ranks;
        this.rank = ranks.rank();
        this.path = path;
        this.mode = mode;
        this.storage = storage;
        this.twoPhase = twoPhase;
        this.owner = owner;
    }

    public void setView(long displacement, Datatype type) {
        Collective call = begin(Name.SET_VIEW);
        View next = call.attempt(() -> View.checked(displacement, Shape.of(type), mode.has(WRITE)), view);
        call.agree();
        view = next;
        twoPhase.forgetViews();
    }

    /** Reads or writes together with all ranks. Without a memory type, the data is the whole segment. */
    public long moveAll(Direction direction, long offset, MemorySegment data, @Nullable Datatype memoryType) {
        Collective call = begin(direction == Direction.READ ? Name.READ_ALL : Name.WRITE_ALL);
        Request request = call.attempt(() -> check(direction, offset, data, memoryType), Request.NONE);
        Census census = Census.take(call, direction, request.access(), request.fileSize());
        Access access = census.clip(request.access());
        boolean together = twoPhase.suits(census);
        if (together) {
            twoPhase.move(call, census, view, request.memory());
        }
        if (!together || !view.ascends()) {
            call.attempt(() -> Independent.move(storage, mode.hints(), direction, access, request.memory()));
        }
        call.agree();
        return access.bytes();
    }

    /** Reads or writes alone. Without a memory type, the data is the whole segment. */
    public long move(Direction direction, long offset, MemorySegment data, @Nullable Datatype memoryType) {
        return alone(direction == Direction.READ ? "read" : "write", () -> {
            Request request = check(direction, offset, data, memoryType);
            Access access =
                    direction == Direction.READ ? request.access().within(request.fileSize()) : request.access();
            Independent.move(storage, mode.hints(), direction, access, request.memory());
            return access.bytes();
        });
    }

    public long size() {
        return alone("size", storage::size);
    }

    public void resize(long size) {
        Collective call = begin(Name.RESIZE);
        call.attempt(() -> {
            requireOpenFor(Direction.WRITE);
            if (size < 0 || size > View.MAX_OFFSET) {
                throw new IllegalArgumentException("a file's size must be from 0 to 2^62, but is " + size);
            }
        });
        int stray = call.agree(size).firstToDiffer(0);
        if (stray >= 0) {
            throw new IllegalArgumentException("rank " + stray + " resizes " + path + " to another size than rank 0");
        }
        if (rank == 0) {
            call.attempt(() -> setSize(size));
        }
        call.agree();
    }

    public void sync() {
        Collective call = begin(Name.SYNC);
        if (mode.has(WRITE)) {
            call.attempt(storage::force);
        }
        call.agree();
    }

    /** Waits for no other rank: one that is leaving by an exception would never be met. */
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
            throw Failures.of(rank, "close", path, e);
        }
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
        Memory memory = Memory.checked(data, memoryType == null ? null : Shape.of(memoryType), direction);
        View current = view;
        current.checkRange(offset, memory.bytes());
        if (current.isEmpty() && direction == Direction.WRITE && memory.bytes() > 0) {
            throw new IllegalArgumentException(
                    "rank " + rank + ": cannot write " + memory.bytes() + " bytes through an empty view");
        }
        boolean needsSize =
                direction == Direction.READ || mode.hints().get(Hint.REALM_SIZE) == Hint.REALMS_BY_FILE_SIZE;
        Access access = new Access(current, offset, current.isEmpty() ? 0 : memory.bytes());
        return new Request(access, memory, needsSize ? storage.size() : 0);
    }

    private void requireOpenFor(Direction direction) {
        if (!mode.has(direction == Direction.READ ? READ : WRITE)) {
            throw new IllegalStateException("rank " + rank + ": " + path + " was opened without " + direction);
        }
    }

    private Collective begin(Name name) {
        if (closed.get()) {
            throw closedError();
        }
        return new Collective(ranks, name, path);
    }

    private long alone(String method, Collective.Computation<Long> work) {
        if (closed.get()) {
            throw closedError();
        }
        try {
            return work.get();
        } catch (ClosedChannelException e) {
            throw closedError();
        } catch (IOException e) {
            throw Failures.of(rank, method, path, e);
        }
    }

    private IllegalStateException closedError() {
        return new IllegalStateException("rank " + rank + ": " + path + " is closed");
    }
}
