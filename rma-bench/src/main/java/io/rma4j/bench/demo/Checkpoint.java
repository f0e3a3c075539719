package io.rma4j.bench.demo;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.file.ParallelFile;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A file that holds the field after some step: a {@link CheckpointHeader}, then the cells row by row. Nothing in it
 * depends on how the plate was divided, so any number of ranks can go on from it. A file that cannot be used is an
 * {@link IllegalArgumentException} that says why.
 */
public record Checkpoint(Path path) {
    private static final int CHUNK_BYTES = 1 << 16;

    /** Reads and checks the whole file without a job, so that a bad one is refused before any rank starts. */
    public CheckpointHeader verify() throws IOException {
        if (!Files.isRegularFile(path)) {
            throw CheckpointHeader.refusal(path, Files.exists(path) ? "it is not a file" : "there is no such file");
        }
        try (FileChannel file = FileChannel.open(path)) {
            InputStream in = Channels.newInputStream(file);
            var header = CheckpointHeader.decode(path, in.readNBytes(CheckpointHeader.BYTES), file.size());
            long sum = 0;
            long cell = 0;
            for (byte[] chunk = in.readNBytes(CHUNK_BYTES); chunk.length > 0; chunk = in.readNBytes(CHUNK_BYTES)) {
                var cells =
                        ByteBuffer.wrap(chunk).order(ByteOrder.nativeOrder()).asLongBuffer();
                while (cells.hasRemaining()) {
                    sum += CheckpointHeader.term(cell++, cells.get());
                }
            }
            header.requireSum(path, sum);
            return header;
        }
    }

    /** Throws unless saving can work, and would replace nothing but an empty file or another checkpoint. */
    public void requireReplaceable() throws IOException {
        if (Files.exists(path) && !isEmptyOrCheckpoint()) {
            throw new IllegalArgumentException("will not replace " + path + ", which is not a checkpoint");
        }
        if (!Files.isDirectory(folder()) || !Files.isWritable(folder())) {
            throw new IllegalArgumentException("cannot save " + path + ": " + folder() + " is not a writable folder");
        }
    }

    /** Collective. The new file takes the name only once it is whole and durable; until then the old one stands. */
    void save(Communicator world, Heat heat) throws IOException {
        Path part = path.resolveSibling(path.getFileName() + ".part");
        var header = CheckpointHeader.of(heat.plate(), heat.steps(), sum(world, heat, heat.steps()));
        try (ParallelFile file = ParallelFile.open(world, part, CREATE, WRITE, TRUNCATE_EXISTING)) {
            file.writeAll(0, world.rank() == 0 ? MemorySegment.ofArray(header.encode()) : MemorySegment.NULL);
            file.setView(CheckpointHeader.BYTES, heat.tile().within(heat.plate()));
            file.writeAll(0, heat.cells(heat.steps()), heat.tile().interior());
            file.sync();
        }
        if (world.rank() == 0) {
            Files.move(part, path, ATOMIC_MOVE);
        }
    }

    /** Collective. Puts the saved field in the place of a fresh one. */
    void restore(Communicator world, Heat heat) {
        try (ParallelFile file = ParallelFile.open(world, path, READ)) {
            byte[] bytes = new byte[(int) Math.min(CheckpointHeader.BYTES, file.size())];
            file.readAll(0, MemorySegment.ofArray(bytes));
            var header = CheckpointHeader.decode(path, bytes, file.size());
            if (!header.plate().equals(heat.plate())) {
                throw CheckpointHeader.refusal(path, "it holds " + header.plate() + ", not " + heat.plate());
            }
            file.setView(CheckpointHeader.BYTES, heat.tile().within(heat.plate()));
            file.readAll(0, heat.cells(header.step()), heat.tile().interior());
            header.requireSum(path, sum(world, heat, header.step()));
            heat.resumeAfter(header.step());
        }
    }

    private static long sum(Communicator world, Heat heat, int step) {
        Tile tile = heat.tile();
        MemorySegment cells = heat.cells(step);
        long sum = 0;
        for (int row = 0; row < tile.rows(); row++) {
            long first = (long) (tile.firstRow() + row) * heat.plate().columns() + tile.firstColumn();
            for (int column = 0; column < tile.columns(); column++) {
                sum += CheckpointHeader.term(first + column, cells.getAtIndex(JAVA_LONG, row * tile.width() + column));
            }
        }
        return world.allReduceLong(sum, Op.SUM);
    }

    private boolean isEmptyOrCheckpoint() throws IOException {
        if (!Files.isRegularFile(path)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(path)) {
            byte[] start = in.readNBytes(CheckpointHeader.BYTES);
            return start.length == 0 || CheckpointHeader.hasSignature(start);
        }
    }

    private Path folder() {
        return path.toAbsolutePath().resolveSibling(".").normalize();
    }
}
