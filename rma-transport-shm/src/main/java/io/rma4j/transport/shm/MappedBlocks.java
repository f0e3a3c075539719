package io.rma4j.transport.shm;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import io.rma4j.transport.SharedMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Shared memory in mapped files. A nameless block's file is deleted as soon as it is made, and peers open it through
 * this process's descriptor, so that a killed job leaves nothing behind.
 */
final class MappedBlocks implements SharedMemory {
    private static final int ZEROS_PER_WRITE = 256 << 10;

    private final Store store;
    private final boolean nameless;

    /** It is made for the first block, since closing a shared arena has to stop each thread of the JVM in turn. */
    private @Nullable Arena arena;

    private BlockName name;
    private @Nullable FileChannel file;

    MappedBlocks(Store store, BlockName name, boolean nameless) {
        this.store = store;
        this.name = name;
        this.nameless = nameless;
    }

    @Override
    public MemorySegment allocate(long bytes) throws IOException {
        store.requireRoom(bytes);
        store.budget().spend();
        FileChannel channel = create();
        try {
            return new Uninterrupted<MemorySegment>() {
                @Override
                MemorySegment work() throws IOException {
                    reserve(channel, bytes);
                    return channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena());
                }
            }.call();
        } catch (IOException e) {
            // First give back what was written, so that the message tells the room that there really is.
            unlink();
            throw (IOException) store.noRoom(bytes, "; " + e.getMessage()).initCause(e);
        }
    }

    private FileChannel create() throws IOException {
        Path path = store.file(name);
        FileChannel channel;
        try {
            channel = FileChannel.open(
                    path,
                    Set.of(CREATE_NEW, READ, WRITE),
                    PosixFilePermissions.asFileAttribute(Set.of(OWNER_READ, OWNER_WRITE)));
        } catch (IOException | UnsupportedOperationException e) {
            throw new IOException(
                    "cannot create a private file in " + store.folder() + " (" + e + "); set rma.shm.dir", e);
        }
        file = channel;
        if (nameless) {
            Files.delete(path);
            name = store.nameless(name);
        }
        return channel;
    }

    /** Writes every page: touching a page of a sparse file in a full store would raise SIGBUS. */
    private static void reserve(FileChannel channel, long bytes) throws IOException {
        try (Arena scratch = Arena.ofConfined()) {
            ByteBuffer zeros =
                    scratch.allocate(Math.min(bytes, ZEROS_PER_WRITE)).asByteBuffer();
            for (long done = 0; done < bytes; ) {
                done += channel.write(zeros.clear().limit((int) Math.min(zeros.capacity(), bytes - done)), done);
            }
        }
    }

    @SuppressWarnings("MustBeClosedChecker") // close closes it.
    private Arena arena() {
        arena = arena != null ? arena : Arena.ofShared();
        return arena;
    }

    /** Returns whether any block is mapped. */
    boolean isOpen() {
        return arena != null && arena.scope().isAlive();
    }

    BlockName blockName() {
        return name;
    }

    @Override
    public byte[] name() {
        return name.encode();
    }

    @Override
    public MemorySegment map(byte[] peerName, long bytes) throws IOException {
        BlockName block = BlockName.decode(peerName);
        return new Uninterrupted<MemorySegment>() {
            @Override
            MemorySegment work() throws IOException {
                return mapNow(block, bytes);
            }
        }.call();
    }

    /** Maps a peer's block. It is called from {@link Uninterrupted#work}. */
    MemorySegment mapNow(BlockName block, long bytes) throws IOException {
        store.budget().spend();
        try (FileChannel channel = block.isLinked() ? openLinked(block) : openNameless(block)) {
            // Mapping past the end would grow the file with pages that nobody has reserved.
            if (bytes < 0 || channel.size() < bytes) {
                throw new IOException("cannot map " + bytes + " bytes of a peer's block of " + channel.size());
            }
            return channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena());
        }
    }

    private FileChannel openLinked(BlockName block) throws IOException {
        try {
            return FileChannel.open(store.file(block), READ, WRITE, LinkOption.NOFOLLOW_LINKS);
        } catch (NoSuchFileException e) {
            throw new IOException(
                    "cannot find the shared memory of process " + block.pid() + " in " + store.folder()
                            + "; either it has ended, or rma.shm.dir must name a folder that both see",
                    e);
        }
    }

    private static FileChannel openNameless(BlockName block) throws IOException {
        String path = ProcFiles.path(block.pid(), block.descriptor());
        if (ProcFiles.leadsTo(path, block.fileName())) {
            FileChannel channel = FileChannel.open(Path.of(path), READ, WRITE);
            // The owner may have closed the descriptor meanwhile, and its number may have gone to another file.
            if (ProcFiles.leadsTo(path, block.fileName())) {
                return channel;
            }
            channel.close();
        }
        throw new IOException("process " + block.pid() + " no longer offers its shared memory; it may have ended");
    }

    @Override
    public void unlink() {
        if (file != null) {
            Store.delete(store.file(name));
            Store.release(file);
            file = null;
        }
    }

    @Override
    public void close() {
        unlink();
        if (isOpen()) {
            arena().close();
        }
    }
}
