package io.rma4j.file;

import io.rma4j.Communicator;
import io.rma4j.RmaException;
import io.rma4j.datatype.Datatype;
import io.rma4j.internal.file.FileOpener;
import io.rma4j.internal.file.OpenFile;
import io.rma4j.internal.file.OpenMode;
import io.rma4j.internal.file.request.Direction;
import io.rma4j.internal.file.request.Hint;
import io.rma4j.internal.file.request.Hints;
import io.rma4j.internal.file.storage.ChannelStorage;
import io.rma4j.internal.file.storage.Storage;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * A file that the ranks of a communicator read and write together. Each rank sees it through its own <em>view</em>, and
 * offsets and results count the view's bytes. The file holds plain bytes, as MPI-IO's native representation does.
 *
 * <pre>{@code
 * try (ParallelFile file = ParallelFile.open(world, path, CREATE, WRITE)) {
 *     file.setView(0, Datatype.subarray(sizes, mySizes, myStarts, Datatype.of(JAVA_DOUBLE)));
 *     file.writeAll(0, myBlock);
 * }
 * }</pre>
 *
 * <p><b>Completion.</b> Every method is done with its segment when it returns, and any segment will do. Written data has
 * then been handed to the operating system, so if all ranks share a host, they all see it. {@link #sync} makes it
 * durable. Where ranks span hosts, only {@code sync} makes it visible, even to a rank that wrote it collectively, since
 * another host may have stored it. Bytes that two ranks write at once are undefined.
 *
 * <p><b>Threads.</b> All ranks make the collective calls in the same order, from one thread at a time. Any thread may
 * make the independent calls at any time. An interrupt is ignored, and its flag stays set.
 *
 * <p><b>Errors.</b> A failure of the file system is an {@link RmaException} that names the rank and the reason, with an
 * {@link IOException} as its cause. A collective call fails on all ranks or none, and leaves the file usable: if one rank
 * makes a mistake, it gets the exception stated here, and the others an {@code RmaException} that names it. A failed write
 * may have stored some of its data. After {@link #close}, methods throw {@link IllegalStateException}.
 */
public final class ParallelFile implements AutoCloseable {
    private final OpenFile file;

    private ParallelFile(OpenFile file) {
        this.file = file;
    }

    /**
     * Opens a file, with the view of plain bytes from 0. Collective. Closing {@code world} closes the file too.
     *
     * @param path the same file on every rank, by any name. If it is only read, each host may have an exact copy.
     * @param options the same on every rank: those of {@code FileChannel.open} except {@code APPEND}, and {@link
     *     FileHint}s. Without {@code WRITE} the file is opened to read.
     * @throws IllegalArgumentException if an option is not supported, two hints contradict each other, ranks disagree,
     *     or their paths lead to different files
     */
    public static ParallelFile open(Communicator world, Path path, OpenOption... options) {
        return open(world, path, ChannelStorage::open, options);
    }

    static ParallelFile open(Communicator world, Path path, Storage.Opener opener, OpenOption... options) {
        return new ParallelFile(FileOpener.open(world, path, () -> modeOf(options), opener));
    }

    /**
     * Sets the bytes that this rank sees: {@code fileType}, repeated without end from the byte {@code displacement}.
     * Collective; each rank passes its own, which may be empty. On failure all keep the views they had.
     *
     * @throws IllegalArgumentException if the displacement or an offset is negative, if offsets decrease within the type
     *     or from one copy to the next, or if the file is writable and the view overlaps itself
     */
    public void setView(long displacement, Datatype fileType) {
        file.setView(displacement, fileType);
    }

    /**
     * Writes as {@link #write(long, MemorySegment)} does, but collectively, which joins the ranks' scattered pieces into
     * few large accesses. A rank with nothing to write passes an empty segment. It returns once all ranks' data is written.
     */
    public long writeAll(long offset, MemorySegment data) {
        return file.moveAll(Direction.WRITE, offset, data, null);
    }

    /** Writes as {@link #write(long, MemorySegment, Datatype)} does, but collectively. */
    public long writeAll(long offset, MemorySegment data, Datatype memoryType) {
        return file.moveAll(Direction.WRITE, offset, data, Objects.requireNonNull(memoryType, "memoryType"));
    }

    /**
     * Reads as {@link #read(long, MemorySegment)} does, but collectively, which joins the ranks' scattered pieces into few
     * large accesses. A rank with nothing to read passes an empty segment.
     */
    public long readAll(long offset, MemorySegment data) {
        return file.moveAll(Direction.READ, offset, data, null);
    }

    /** Reads as {@link #read(long, MemorySegment, Datatype)} does, but collectively. */
    public long readAll(long offset, MemorySegment data, Datatype memoryType) {
        return file.moveAll(Direction.READ, offset, data, Objects.requireNonNull(memoryType, "memoryType"));
    }

    /**
     * Writes a whole segment at an offset of the view, extending the file if need be. Independent.
     *
     * @return the number of bytes written, which is all of them
     * @throws IndexOutOfBoundsException if the offset is negative, or the data would end past byte 2^62 of the file
     * @throws IllegalArgumentException if there is data but the view is empty
     * @throws IllegalStateException if the file was opened without {@code WRITE}
     */
    public long write(long offset, MemorySegment data) {
        return file.move(Direction.WRITE, offset, data, null);
    }

    /**
     * Writes the bytes of {@code data} that one copy of {@code memoryType} selects; otherwise as {@link #write(long,
     * MemorySegment)}.
     *
     * @throws IndexOutOfBoundsException if the type reaches outside the segment
     */
    public long write(long offset, MemorySegment data, Datatype memoryType) {
        return file.move(Direction.WRITE, offset, data, Objects.requireNonNull(memoryType, "memoryType"));
    }

    /**
     * Fills a segment from an offset of the view, as far as the file goes. The rest of it is untouched. Independent.
     *
     * @return the number of bytes read, which is 0 at or past the end of the file
     * @throws IndexOutOfBoundsException if the offset is negative, or the data would end past byte 2^62 of the file
     * @throws IllegalArgumentException if the segment is read-only
     * @throws IllegalStateException if the file was opened with {@code WRITE} but without {@code READ}
     */
    public long read(long offset, MemorySegment data) {
        return file.move(Direction.READ, offset, data, null);
    }

    /**
     * Fills the bytes of {@code data} that one copy of {@code memoryType} selects; otherwise as {@link #read(long,
     * MemorySegment)}.
     *
     * @throws IndexOutOfBoundsException if the type reaches outside the segment
     * @throws IllegalArgumentException if the type overlaps itself
     */
    public long read(long offset, MemorySegment data, Datatype memoryType) {
        return file.move(Direction.READ, offset, data, Objects.requireNonNull(memoryType, "memoryType"));
    }

    /** Returns the size of the whole file in bytes, whatever the view. Independent. */
    public long size() {
        return file.size();
    }

    /**
     * Cuts the file to a size in bytes, or extends it with zeros. Collective.
     *
     * @throws IllegalArgumentException if the size is negative, or not the same on all ranks
     * @throws IllegalStateException if the file was opened without {@code WRITE}
     */
    public void resize(long size) {
        file.resize(size);
    }

    /** Returns once all that any rank wrote before it is on the storage device, and every rank sees it. Collective. */
    public void sync() {
        file.sync();
    }

    /**
     * Releases the file without waiting for other ranks, and without a {@link #sync}. A collective call that they make
     * later throws instead of waiting for this rank. Closing twice is harmless.
     */
    @Override
    public void close() {
        file.close();
    }

    private static OpenMode modeOf(OpenOption[] options) {
        Set<OpenOption> standard = new HashSet<>();
        Map<Hint, Long> hints = new EnumMap<>(Hint.class);
        for (OpenOption option : options) {
            if (option instanceof FileHint given) {
                Long earlier = hints.put(given.hint, given.value);
                if (earlier != null && earlier != given.value) {
                    throw new IllegalArgumentException("the hint " + given + " contradicts an earlier one");
                }
            } else {
                standard.add(Objects.requireNonNull(option, "option"));
            }
        }
        return new OpenMode(standard, new Hints(hints));
    }
}
